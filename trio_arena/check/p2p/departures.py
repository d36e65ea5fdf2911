"""Cases on whether a program can be driven as the exercise says.

The other cases use whatever form was found to work. Each of these takes one such help away again,
so that a departure costs its own case and no other.
"""

from typing import Any

import attrs

from trio_arena.check.breaches import Blocked, Breach, Excused, breach_of
from trio_arena.check.p2p.discovery import shown_form
from trio_arena.check.p2p.game_starter import SUITE, GameStarter
from trio_arena.check.p2p.survey import find_naming


async def _play_without(starter: GameStarter, case: int, hint: str, *helps: str) -> None:
    """Play with the settings named in `helps` as the user gave them, if the checker changed any."""
    trial, found = starter.trial, starter.trial.subject
    given: dict[str, Any] = {name: getattr(starter.given, name) for name in helps}
    trial.subject = attrs.evolve(found, **given)
    for role in starter.roles(case):
        habits = starter.habits(role)
        if trial.subject == found:
            continue
        try:
            async with starter.game(role, habits) as game:
                await game.begin(role)
                await (game.shoot_water() if habits.trouble else find_naming(game))
        except (Breach, Blocked) as ending:
            breach_of(ending).amend(hint=hint)
            raise breach_of(ending) from None


@SUITE.case(41, "`-mode`, `-port` and `-map` are all the arguments that it needs")
async def needs_three_flags(starter: GameStarter) -> None:
    if starter.given.client_args:
        raise Excused("The client's further arguments were given, and so allowed.")
    found = starter.trial.subject
    needs = shown_form(found.client_form or found.server_form or found.client_args)
    needs = needs or "--mode --port --map"
    hint = f"It works once it is given `{needs}`."
    helps = ("dashes", "server_form", "client_form", "server_args", "client_args")
    await _play_without(starter, 41, hint, *helps)


@SUITE.case(42, "It reads a map of ten lines")
async def reads_ten_lines(starter: GameStarter) -> None:
    if starter.given.map_form == "line":
        raise Excused("A map of one line was asked for.")
    await _play_without(starter, 42, "It works with a map of one line.", "map_form")
    for role in starter.given.roles:
        starter.habits(role, true_to_map=True)  # one that reads no map at all has not passed


@SUITE.case(43, "It chooses its own shots", advice=True)
async def shoots_by_itself(starter: GameStarter) -> None:
    if starter.given.type_shots:
        raise Excused("Typed shots were asked for.")
    await _play_without(starter, 43, "It works when its shots are typed.", "type_shots")
