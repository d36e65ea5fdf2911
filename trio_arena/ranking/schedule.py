"""The rounds and byes of a league or a tournament, whatever its format."""

from collections.abc import Iterable, Mapping, Sequence

from trio_arena.ranking import pairing
from trio_arena.ranking.pairing import Round
from trio_arena.ranking.standings import Scoreboard

ROUND_ROBIN, DOUBLE, SWISS, GAUNTLET = "round-robin", "double", "swiss", "gauntlet"


def count_pairings(format: str, players: int, swiss_rounds: int) -> int:
    """How many times two players meet, in all."""
    if format == SWISS:
        return swiss_rounds * (players // 2)
    if format == GAUNTLET:
        return players - 1
    return players * (players - 1) // (1 if format == DOUBLE else 2)


class Schedule:
    """A Swiss round is paired once the one before it is scored. All others are known at once."""

    def __init__(
        self,
        format: str,
        names: Sequence[str],
        *,
        swiss_rounds: int,
        challenger: str | None = None,
        paired: Iterable[Round[str]] = (),
    ) -> None:
        self.swiss = format == SWISS
        self.pairings = count_pairings(format, len(names), swiss_rounds)
        self._names = names
        #: The rounds that are known so far.
        self.rounds: list[Round[str]]
        if self.swiss:
            self.rounds = list(paired)
        elif challenger is not None:
            self.rounds = [Round(((challenger, name),)) for name in names if name != challenger]
        else:
            plan = pairing.double_round_robin if format == DOUBLE else pairing.round_robin
            self.rounds = plan(names)
        self.length = swiss_rounds if self.swiss else len(self.rounds)

    def pair_next(self, points: Mapping[str, float]) -> Round[str]:
        """Work out the next Swiss round, for the caller to add to `rounds`. It may take long."""
        return pairing.swiss_round(self._names, self.rounds, points)

    def score_bye(self, number: int, board: Scoreboard, games: int = 1) -> None:
        """Score the bye of a round that has begun, unless that is done. Only Swiss byes score."""
        bye = self.rounds[number].bye
        if self.swiss and bye is not None and not board.byes[bye]:
            board.add_bye(bye, games)
