"""Turning a refereed game into what the store keeps of it."""

from collections.abc import Sequence

from trio_arena.contest.entrants import Entrant
from trio_arena.contest.orders import Outcome
from trio_arena.contest.referee import dice_seed_for, seeds_for
from trio_arena.contest.settings import GameSettings
from trio_arena.engine.records import GameRecord, Occupant, RoomOptions
from trio_arena.engine.rules import options_of
from trio_arena.engine.session import Move
from trio_arena.games.catalog import rules_of
from trio_arena.hall.ids import Ids
from trio_arena.store.structs import RefereedGame, RefereeNotes


def to_store(
    settings: GameSettings,
    entrants: Sequence[Entrant],
    seed: str,
    outcomes: Sequence[Outcome],
    system: str,
) -> list[RefereedGame]:
    """Each game with a new id, given the entrants and the seed of its series."""
    game, games = settings.rules(), []
    options = options_of(game)
    for outcome in outcomes:
        seats = range(outcome.seats)
        seated = [entrants[outcome.bot_in(seat, len(entrants))] for seat in seats]
        dice_seed = dice_seed_for(seed, outcome.number // outcome.seats)
        record = GameRecord(
            id=Ids().game_id(),
            game=game.name,
            rules=rules_of(game),
            options=RoomOptions(system=system),
            players=[Occupant(entrant.name) for entrant in seated],
            moves=[Move(*move) for move in outcome.moves or ()],
            game_options=options,
            seed=dice_seed if outcome.used_dice else None,
            started=outcome.started,
            ended=outcome.ended,
            result=outcome.result,
        )
        notes = RefereeNotes(
            versions=tuple(entrant.version for entrant in seated),
            bot_seeds=tuple(seeds_for(seed, outcome.number, outcome.seats)),
            forfeits={each.seat: each.reason for each in outcome.forfeits},
        )
        games.append(RefereedGame(record, notes, outcome.logs))
    return games
