"""Cases on whether a program can be driven as the exercise says.

The other cases use whatever form was found to work. Each of these takes one such help away again,
so that a departure costs its own case and no other.
"""

from typing import Any

import attrs

from trio_arena.check.breaches import Blocked, Breach, Excused, breach_of
from trio_arena.check.p2p.game_starter import SUITE, GameStarter
from trio_arena.check.p2p.survey import find_naming


async def _play_without(table: GameStarter, case: int, hint: str, *helps: str) -> None:
    """Play with the settings named in `helps` as the user gave them, if the checker changed any."""
    trial, found = table.trial, table.trial.subject
    given: dict[str, Any] = {name: getattr(table.given, name) for name in helps}
    trial.subject = attrs.evolve(found, **given)
    for role in table.roles(case):
        habits = table.habits(role)
        if trial.subject == found:
            continue
        try:
            async with table.game(role, habits) as game:
                await game.begin(role)
                await (game.shoot_water() if habits.trouble else find_naming(game))
        except (Breach, Blocked) as ending:
            breach_of(ending).amend(hint=hint)
            raise breach_of(ending) from None


@SUITE.case(41, "`-mode`, `-port` and `-map` are all the arguments that it needs")
async def needs_three_flags(table: GameStarter) -> None:
    if table.given.client_args:
        raise Excused("The client's further arguments were given, and so allowed.")
    found = table.trial.subject
    needs = " ".join(found.client_args) or "--mode --port --map"
    hint = f"It works once it is given `{needs}`."
    await _play_without(table, 41, hint, "dashes", "server_args", "client_args")


@SUITE.case(42, "It reads a map of ten lines")
async def reads_ten_lines(table: GameStarter) -> None:
    if table.given.map_form == "line":
        raise Excused("A map of one line was asked for.")
    await _play_without(table, 42, "It works with a map of one line.", "map_form")
    for role in table.given.roles:
        table.habits(role, true_to_map=True)  # one that reads no map at all has not passed


@SUITE.case(43, "It chooses its own shots", advice=True)
async def shoots_by_itself(table: GameStarter) -> None:
    if table.given.type_shots:
        raise Excused("Typed shots were asked for.")
    await _play_without(table, 43, "It works when its shots are typed.", "type_shots")
