"""A match's result, for people and as JSON."""

import math
from collections.abc import Sequence

from trio_arena.cli import playing
from trio_arena.contest.matches import MatchTotals
from trio_arena.ranking.scores import SPRT_BOUND, Sprt, elo_of
from trio_arena.text import printable

LETTERS = "AB"


def as_text(game: str, bots: Sequence[str], seed: int, totals: MatchTotals) -> str:
    score, (low, high) = totals.pairs.score, totals.pairs.interval()
    lines = [
        printable(f"{game}, {totals.games:,} game{'s' * (totals.games != 1)}, seed {seed}"),
        "",
    ]
    for bot, letter in enumerate(LETTERS):
        lines += [
            printable(f"{letter}      {bots[bot]}"),
            f"       {totals.wins[bot]:,} won, {totals.forfeit_count(bot):,} forfeited, "
            + playing.describe_timing(totals.timings[bot]),
        ]
    lines += [
        f"Draws  {totals.draws:,}",
        *[f"Void   {totals.aborted:,} aborted, which count for neither"] * bool(totals.aborted),
        f"Score  {score:.1%} for A (95% interval {low:.1%} to {high:.1%})",
        f"Elo    {_elo(score)} for A (95% interval {_elo(low)} to {_elo(high)})",
    ]
    if (sprt := totals.sprt) is not None:
        ratio = f"log-likelihood ratio {sprt.ratio(totals.pairs):.2f}"
        lines.append(f"SPRT   {ratio} (it ends at ±{SPRT_BOUND:.2f})")
    lines += ["", _verdict(low, high) if sprt is None else _sprt_verdict(sprt, totals.accepted)]
    for bot, letter in enumerate(LETTERS):
        lines += [f"\n{each}" for each in playing.describe_forfeits(totals, bot, letter)]
    return "\n".join(lines)


def as_json(game: str, bots: Sequence[str], seed: int, totals: MatchTotals) -> dict[str, object]:
    """An infinite Elo difference comes out as null."""
    score, interval = totals.pairs.score, totals.pairs.interval()
    fields: dict[str, object] = {
        "game": game,
        "bots": list(map(printable, bots)),
        "seed": seed,
        "games": totals.games,
        "wins": totals.wins,
        "draws": totals.draws,
        "aborted": totals.aborted,
        "forfeits": [totals.forfeit_count(bot) for bot in (0, 1)],
        "forfeit_reasons": [playing.forfeits_json(totals, bot) for bot in (0, 1)],
        "score": score,
        "score_interval": [round(end, 6) for end in interval],
        "elo": round(elo_of(score), 2),
        "elo_interval": [round(elo_of(end), 2) for end in interval],
        "move_ms": [playing.timing_json(timing) for timing in totals.timings],
    }
    if (sprt := totals.sprt) is not None:
        fields["sprt"] = {
            "elo0": sprt.elo0,
            "elo1": sprt.elo1,
            "llr": round(sprt.ratio(totals.pairs), 4),
            "accepted": {sprt.elo0: "H0", sprt.elo1: "H1", None: None}[totals.accepted],
        }
    return fields


def _elo(score: float) -> str:
    elo = elo_of(score)
    return f"{round(elo):+}" if math.isfinite(elo) else f"{elo:+}"


def _verdict(low: float, high: float) -> str:
    if low > 0.5 or high < 0.5:
        return f"{LETTERS[high < 0.5]} is stronger."
    return "These games do not show that either is stronger."


def _sprt_verdict(sprt: Sprt, accepted: float | None) -> str:
    if accepted is None:
        return "The test is undecided: it needs more games."
    if accepted == sprt.elo1:
        return f"H1 accepted: A's lead is above {sprt.elo0:g} Elo."
    return f"H0 accepted: A's lead is below {sprt.elo1:g} Elo."
