"""Measure the built-in bots of each GAME. Exits with 1 if a target is missed.

Each bot plays the one that is listed before it, in both seats, and must come out ahead. `best` then
meets its targets. Times are CPU time. `bench_battleships.py` measures the Battleships bots.

In Leduc poker a step must be less exploitable, which is the most that can be won from it. That
needs the extra `openspiel`, which works out both that and the mean over all deals.
"""

import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import Any

import attrs
import click

from trio_arena import Bot, create_bot, new_game
from trio_arena.engine.session import Session
from trio_arena.games.catalog import bots_for
from trio_arena.games.leduc_poker import rules as leduc
from trio_arena.games.leduc_poker.bots.best import BETS, situation
from trio_arena.games.leduc_poker.bots.equilibrium import STRATEGY
from trio_arena.games.light_cycles import rules as cycles

#: How many games each pairing plays. A step to or from `mcts`, which is slow, has a quarter.
GAMES = {"tictactoe": 600, "othello": 100, "light-cycles": 100}
#: Light cycles has none of its own, and two searching bots would repeat a few games.
OPENING_MOVES = {"othello": 4, "light-cycles": 4}
POKER = "leduc-poker"
#: The least score of `best` against each opponent.
LEAST_SCORES = {"othello": {"mcts-200": 0.85}, "light-cycles": {"voronoi": 0.65, "mcts-200": 0.8}}
MOST_OTHELLO_MS = 100
MOST_EXPLOITABLE = 0.01
#: How often a poker bot is asked in each situation, to learn its mix.
SAMPLES = {"random": 1000, "greedy": 1, "mcts": 4}


class Voronoi(Bot):
    """The usual first bot for light cycles: it steers to where most squares are nearest to it."""

    def turn(self, view: cycles.View) -> cycles.Steer:
        rivals = [view.riders[s] for s in cycles.riding(view.riders) if s != self.seat]
        theirs = distances(view.board, [r.ahead(way) for r in rivals for way in cycles.STEPS])

        def worth(steer: cycles.Steer) -> tuple[float, float]:
            ours = distances(view.board, [view.riders[self.seat].ahead(steer.direction)])
            nearer = sum(far < theirs.get(place, 999) for place, far in ours.items())
            further = sum(far < ours.get(place, 999) for place, far in theirs.items())
            return nearer - further if ours else -999, self.rng.random()

        return max(self.rules.legal_actions(view), key=worth)


def distances(board: cycles.Board, starts: list[cycles.Place]) -> dict[cycles.Place, int]:
    found = {place: 0 for place in starts if cycles.is_free(board, place)}
    for row, column in (queue := list(found)):
        for down, right in cycles.STEPS.values():
            if (place := (row + down, column + right)) not in found and cycles.is_free(
                board, place
            ):
                found[place] = found[row, column] + 1
                queue.append(place)
    return found


@attrs.frozen
class Figures:
    """The first bot's share of the points, its standard error, and its time for a move."""

    score: float
    error: float
    ms: float
    games: int

    def __str__(self) -> str:
        return f"{self.score:.1%} ± {self.error:.1%} in {self.games} games, {self.ms:.2f} ms a move"


def play(game: str, names: tuple[str, str], games: int, seed: int, opening: int) -> Figures:
    """The two games of a pair share their opening, as in a match."""
    bots = [Voronoi() if name == "voronoi" else create_bot(game, name) for name in names]
    points, seconds = [], []
    for number in range(games - games % 2):
        pair, own_seat = divmod(number, 2)
        session, seated = Session(new_game(game, seed + pair)), bots[::-1] if own_seat else bots
        for seat, bot in enumerate(seated):
            bot.start(game, seat, 2 * (seed + number) + seat)
        while len(session.moves) < opening:
            session.open_at_random()
        while session.result is None:
            seat, began = session.due()[0], time.process_time()
            action = seated[seat].turn(session.game.view(seat))
            if seat == own_seat:
                seconds.append(time.process_time() - began)
            session.move(seat, action)
        points.append({"win": 1, "draw": 0.5, "loss": 0}[session.result.verdict(own_seat)])
    pairs = list(map(statistics.fmean, zip(points[::2], points[1::2], strict=True)))
    error = statistics.stdev(pairs) / len(pairs) ** 0.5
    return Figures(statistics.fmean(pairs), error, 1000 * statistics.fmean(seconds), len(points))


def report(label: str, figure: object, target: str, met: bool) -> bool:
    click.echo(f"  {label:<28}{figure} ({target}): {'met' if met else 'MISSED'}")
    return met


def measure_steps(game: str, games: int, seed: int) -> Iterator[bool]:
    for weaker, name in pairwise(bots_for(new_game(game))):
        count = max(games // 4, 4) if "mcts" in (name, weaker) else games
        figures = play(game, (name, weaker), count, seed, OPENING_MOVES.get(game, 0))
        yield report(f"{name} against {weaker}", figures, "ahead", figures.score > 0.5)


def measure_against_random(game: str, games: int, seed: int) -> Iterator[bool]:
    """Two sound players of tic-tac-toe always draw, so they differ only in beating a weak one."""
    earlier = 0.5
    for name in list(bots_for(new_game(game)))[1:]:
        figures = play(game, (name, "random"), games, seed, 0)
        yield report(f"{name} against random", figures, "rising", figures.score > earlier)
        earlier = figures.score


def measure_best(game: str, games: int, seed: int) -> Iterator[bool]:
    """On the terms of a plain match."""
    for opponent, least in LEAST_SCORES.get(game, {}).items():
        figures = play(game, ("best", opponent), games, seed, new_game(game).opening_moves)
        target, met = f"at least {least:.0%}", figures.score >= least
        if game == "othello":
            target, met = f"{target} in {MOST_OTHELLO_MS} ms", met and figures.ms <= MOST_OTHELLO_MS
        yield report(f"best against {opponent}", figures, target, met)


def measure_poker_steps() -> Iterator[bool]:
    from open_spiel.python.algorithms.expected_game_score import policy_value

    tables = {name: poker_table(name) for name in bots_for(new_game(POKER))}
    losses = {name: exploitability(table) for name, table in tables.items()}
    for weaker, name in pairwise(tables):
        start, seated = tables[name].game.new_initial_state(), [tables[name], tables[weaker]]
        chips = (policy_value(start, seated)[0] + policy_value(start, seated[::-1])[1]) / 2
        figure = (
            f"{chips:+.2f} chips a hand, exploitable by {losses[name]:.2f} and {losses[weaker]:.2f}"
        )
        yield report(f"{name} against {weaker}", figure, "less", losses[name] < losses[weaker])


def measure_poker_best() -> Iterator[bool]:
    loss = exploitability(poker_table("best"))
    target = f"under {MOST_EXPLOITABLE}"
    yield report("best is exploitable by", f"{loss:.4f}", target, loss < MOST_EXPLOITABLE)


def poker_table(name: str) -> Any:
    """A bot's mix of bets in each situation, as a policy of OpenSpiel's."""
    import pyspiel
    from open_spiel.python.policy import TabularPolicy

    table, bot = TabularPolicy(pyspiel.load_game("leduc_poker")), create_bot(POKER, name)
    mixes = dict(STRATEGY) if name == "best" else {}
    for state, row in zip(table.states, table.action_probability_array, strict=True):
        view = our_view(state)
        if (key := situation(view)) not in mixes:
            bot.start(POKER, view.seat, Random(key).getrandbits(32))
            counts = Counter(bot.turn(view) for _ in range(SAMPLES[name]))
            mixes[key] = [counts[bet] for bet in BETS]
        row[:] = [share / sum(mixes[key]) for share in mixes[key]]
    return table


def our_view(state: Any) -> leduc.View:
    """OpenSpiel numbers the cards and the bets in the order of ours."""
    game, history = leduc.LeducPoker(), state.full_history()
    cards = [leduc.DECK[each.action] for each in history if each.player < 0]
    *game.cards, game.table = [*cards, None][:3]
    for each in history:
        if each.player >= 0:
            game.apply(each.player, BETS[each.action])
    return game.view(game.turn)


def exploitability(table: Any) -> float:
    """The chips a hand that a best response wins, as the mean of the two seats."""
    from open_spiel.python.algorithms import exploitability

    return exploitability.exploitability(table.game, table)


@click.command(help=__doc__)
@click.argument("names", metavar="[GAME]...", nargs=-1, type=click.Choice([*GAMES, POKER]))
@click.option("--only", type=click.Choice(["steps", "best"]), help="Leave the other part out.")
@click.option("--games", type=click.IntRange(4), help="For each pairing.  [default: by the game]")
@click.option("--seed", default=1_000_000, show_default=True, help="The first. Tune on lower ones.")
def main(names: tuple[str, ...], only: str | None, games: int | None, seed: int) -> None:
    met = []
    for game in names or [*GAMES, POKER]:
        click.echo(game)
        if game == POKER:
            steps, best = measure_poker_steps(), measure_poker_best()
        else:
            terms = game, games or GAMES[game], seed
            steps = (measure_against_random if game == "tictactoe" else measure_steps)(*terms)
            best = measure_best(*terms)
        met += steps if only != "best" else ()
        met += best if only != "steps" else ()
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
