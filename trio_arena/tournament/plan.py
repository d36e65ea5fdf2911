"""What a host decides about a tournament before it starts."""

from typing import Literal, get_args

import attrs

from trio_arena.ranking.pairing import most_swiss_rounds, usual_swiss_rounds
from trio_arena.ranking.schedule import count_pairings

Format = Literal["round-robin", "double", "swiss"]
FORMATS: tuple[Format, ...] = get_args(Format)

# Every tournament file and the cross table grow with the field.
MOST_PLAYERS = 500


@attrs.frozen(kw_only=True)
class Plan:
    """Raises `ValueError`, with a sentence for the host, if its parts do not fit together."""

    #: Start as soon as this many have joined. With None, the host starts it.
    players: int | None = None
    format: Format = "round-robin"
    #: For Swiss only. With None, as many as it takes to find a winner.
    rounds: int | None = None
    #: Whether the games of a round run at once.
    parallel: bool = False
    #: For a win, a draw and a loss.
    points: tuple[int, int, int] = (3, 1, 0)
    #: A game is drawn after this many files.
    max_files: int = 2000

    def __attrs_post_init__(self) -> None:
        if self.format not in FORMATS:
            raise ValueError(f"the format is one of {', '.join(FORMATS)}")
        if self.rounds is not None and self.format != "swiss":
            raise ValueError("only the swiss format takes a number of rounds")
        if self.rounds is not None and self.rounds < 1:
            raise ValueError("a tournament needs at least 1 round")
        if self.max_files < 1:
            raise ValueError("a game needs at least 1 file")
        if [type(worth) for worth in self.points] != [int, int, int]:
            raise ValueError("the points are three whole numbers: for a win, a draw and a loss")
        if self.players is not None:
            self.check_field(self.players)

    def check_field(self, players: int) -> None:
        """Raise `ValueError` unless this many players can play it."""
        if players < 2:
            raise ValueError(f"a tournament needs at least 2 players, and has {players}")
        if players > MOST_PLAYERS:
            raise ValueError(f"a tournament takes at most {MOST_PLAYERS} players")
        if self.rounds is not None and self.rounds > (most := most_swiss_rounds(players)):
            raise ValueError(
                f"{self.rounds} Swiss rounds are too many: {players} players can play {most}"
            )

    def swiss_rounds(self, players: int) -> int:
        return self.rounds or usual_swiss_rounds(players)

    def games(self, players: int) -> int:
        return count_pairings(self.format, players, self.swiss_rounds(players))
