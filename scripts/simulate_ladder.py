"""How well the ladder's pairing ranks a field of known strengths, beside a full round robin.

    python scripts/simulate_ladder.py [--fields 10] [--bots 60]

No game is played: each is a draw by lot at the odds that the two Elo ratings give. The pairing
and the ratings are the product's own. The round robin plays 20 games a pairing.
"""

import argparse
from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations
from random import Random
from statistics import correlation, fmean, median

from trio_arena.engine.game import Result
from trio_arena.ranking.field import Field

SPREAD, ROUND_ROBIN_GAMES, NARROW = 400, 20, 50
# A batch of a ladder of quick bots on two cores.
TABLES, GAMES_A_TABLE = 4, 12

Strengths = Mapping[str, float]
Results = list[tuple[str, str, int, int]]


def draw_field(bots: int, rng: Random) -> dict[str, float]:
    return {f"bot{number}": rng.gauss(0, SPREAD) for number in range(bots)}


def add(field: Field, one: str, other: str, wins: int, losses: int) -> None:
    for winner, times in enumerate((wins, losses)):
        field.add([((one, other), Result(winner, "played"))], times)


def play(strengths: Strengths, one: str, other: str, games: int, rng: Random) -> tuple[int, int]:
    chance = 1 / (1 + 10 ** ((strengths[other] - strengths[one]) / 400))
    wins = sum(rng.random() < chance for _ in range(games))
    return wins, games - wins


def rank_correlation(field: Field, strengths: Strengths) -> float:
    """Spearman's, of the fitted order with the true one."""
    fitted = field.estimates()
    by_rating = sorted(strengths, key=lambda name: fitted[name][0])
    by_strength = sorted(strengths, key=strengths.__getitem__)
    return correlation(range(len(by_rating)), list(map(by_strength.index, by_rating)))


def round_robin(strengths: Strengths, rng: Random) -> Field:
    field = Field(strengths)
    for one, other in combinations(strengths, 2):
        add(field, one, other, *play(strengths, one, other, ROUND_ROBIN_GAMES, rng))
    return field


def play_batch(field: Field, strengths: Strengths, games: int, rng: Random) -> Results:
    """It is empty if the ladder rests."""
    estimates = field.estimates()
    from trio_arena.ranking.ladder import next_tables  # after `estimates` has set numpy up

    tables = next_tables(field, estimates, count=TABLES, games=games, rng=rng)
    results = [(a, b, *play(strengths, a, b, games, rng)) for a, b in tables]
    for result in results:
        add(field, *result)
    return results


def climb(field: Field, strengths: Strengths, most_games: float, rng: Random) -> Results:
    """Play until the ladder rests, or until another batch could pass `most_games`."""
    results: Results = []
    while field.board.games_played + TABLES * GAMES_A_TABLE <= most_games:
        if not (batch := play_batch(field, strengths, GAMES_A_TABLE, rng)):
            break
        results += batch
    return results


def games_to_narrow(strengths: Strengths, results: Results, rng: Random) -> int | None:
    """Give one bot a new version. Count the games until it is known within ±50, or None."""
    name = rng.choice(list(strengths))
    strengths, field = {**strengths, name: rng.gauss(0, SPREAD)}, Field(strengths)
    for result in results:
        if name not in result:
            add(field, *result)
    before, games = field.board.games_played, 2  # as in the product, batches then double
    while (played := field.board.games_played - before) < 1000:
        rating, low, _ = field.estimates().get(name, (0, None, None))
        if low is not None and rating - low < NARROW:
            return played
        if not play_batch(field, strengths, games, rng):
            break
        games = min(2 * games, GAMES_A_TABLE)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--fields", type=int, default=10)
    parser.add_argument("--bots", type=int, default=60)
    arguments = parser.parse_args()
    shares, rows, needed, rests = (1 / 3, 1 / 2), [], defaultdict(list), []
    for seed in range(arguments.fields):
        strengths = draw_field(arguments.bots, rng := Random(seed))
        whole, ladder, results = round_robin(strengths, rng), Field(strengths), []
        games, row = whole.board.games_played, [rank_correlation(whole, strengths)]
        for share in shares:
            results += climb(ladder, strengths, games * share, rng)
            row.append(rank_correlation(ladder, strengths))
        needed["at half of those games"] += [
            games_to_narrow(strengths, results, rng) for _ in range(10)
        ]
        results += climb(ladder, strengths, float("inf"), rng)
        needed["at rest"] += [games_to_narrow(strengths, results, rng) for _ in range(10)]
        rows.append(row)
        rests.append(ladder.board.games_played)
    means = [fmean(column) for column in zip(*rows, strict=True)]
    print(f"Mean rank correlation over {len(rows)} fields of {arguments.bots} bots:")
    print(f"  round robin, {games:6,} games  {means[0]:.5f}")
    for share, mean in zip(shares, means[1:], strict=True):
        print(f"  ladder,      {int(games * share):6,} games  {mean:.5f}")
    print(f"The ladder rests after {fmean(rests):,.0f} games.")
    print(f"Games until a new version is known within ±{NARROW} Elo, with the ladder")
    for state, found in needed.items():
        counts = sorted(float("inf") if each is None else each for each in found)
        late = [each for each in counts if each > 300]
        print(f"  {state}: median {median(counts):g}; {len(late)} of {len(counts)} over 300 {late}")


if __name__ == "__main__":
    main()
