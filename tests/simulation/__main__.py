"""Run the fault simulation: one seed with its whole trace, or many with a summary."""

import gc
import time
from collections import Counter

import click

from tests.simulation.seeds import complaint, simulate


def _read_range(_context, _parameter, text):
    first, _, end = (text or "0:0").partition(":")
    if not (first.isdecimal() and end.isdecimal()):
        raise click.BadParameter("write it as in 0:300")
    return range(int(first), int(end))


@click.command(help=__doc__)
@click.option("--seed", type=click.IntRange(min=0), help="Print this seed's trace.")
@click.option("--seeds", metavar="A:B", callback=_read_range, help="From A, up to but not B.")
@click.option("--digests", is_flag=True, help="Print a hash of each trace.")
@click.option("--tally", is_flag=True, help="Print how often each fault and ending came up.")
def main(seed, seeds, digests, tally):
    if (seed is None) == (not seeds):
        raise click.UsageError("give either --seed N or --seeds A:B")
    seeds = seeds or [seed]
    gc.freeze()  # so that collections do not walk every imported module
    failures, total, began = 0, Counter(), time.process_time()
    for each in seeds:
        trace = simulate(each)
        total += trace.tally
        if seed is not None:
            click.echo("\n".join(trace.lines()))
        if digests:
            click.echo(f"{each} {trace.digest()}")
        if trace.breaches:
            failures += 1
            click.echo(complaint(each, trace))
    for kind in sorted(total) if tally else ():
        click.echo(f"{total[kind]:9,}  {kind}")
    games = sum(count for kind, count in total.items() if ": ends " in kind)
    each_ms = (time.process_time() - began) / len(seeds) * 1000
    summary = (
        f"{len(seeds):,} seeds, {games:,} games, {failures} failed, {each_ms:.0f} ms of CPU each"
    )
    click.echo(summary, err=True)
    raise SystemExit(bool(failures))


if __name__ == "__main__":
    main()
