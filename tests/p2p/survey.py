"""Print the table of stalled games in the docs: `python -m tests.p2p.survey [GAMES]`."""

from collections import Counter
from functools import partial

import click
import trio
import trio.testing

from tests.p2p.simulation import NaivePeer, OurPeer, SlowHuman, Weather, simulate_many

PatientBot = partial(OurPeer, timeout=0)

#: A name, two kinds of peer, and the weather.
SURVIVED = [
    ("Two of our bots", OurPeer, OurPeer, Weather()),
    ("A slow person and our bot, both with `-timeout 0`", SlowHuman, PatientBot, Weather()),
    (
        "A person who takes up to 1.2 s, and our bot",
        partial(SlowHuman, thinking=(0.2, 1.2), repeats=0),
        OurPeer,
        Weather(),
    ),
    ("Our bot and a naive peer", OurPeer, NaivePeer, Weather()),
]
NOT_SURVIVED = [
    ("Two of our bots, stalls of 4 to 5 s", OurPeer, OurPeer, Weather(stall=(4, 5))),
    ("Two of our bots, stalls back to back", OurPeer, OurPeer, Weather(calm=0, chance=0.2)),
    ("A slow person and our bot without `-timeout 0`", SlowHuman, OurPeer, Weather()),
    (
        "Our bot and a naive peer that thinks for 0.2 to 0.5 s",
        OurPeer,
        partial(NaivePeer, thinking=(0.2, 0.5)),
        Weather(),
    ),
    (
        "Our bot and a naive peer, latency of 0.1 to 0.3 s",
        OurPeer,
        NaivePeer,
        Weather(latency=(0.1, 0.3)),
    ),
    (
        "Two of our bots, one with `-timeout 0.3`, stalls of up to 0.8 s",
        partial(OurPeer, timeout=0.3),
        OurPeer,
        Weather(stall=(0, 0.8)),
    ),
    ("Our bot with `-timeout 0` and a naive peer", PatientBot, NaivePeer, Weather()),
]


async def survey(count):
    print("| Players | Stalls | Right | Gave up | Wrong |\n|---|--:|--:|--:|--:|")
    for name, *setting in SURVIVED + NOT_SURVIVED:
        games = await simulate_many(range(count), *setting)
        verdicts = Counter(game.verdict for game in games)
        counts = [verdicts[verdict] for verdict in ("right", "gave up", "wrong")]
        stalls = sum(game.stalls for game in games)
        print(f"| {name} | {stalls:,} | {' | '.join(map(str, counts))} |", flush=True)


@click.command(help=__doc__)
@click.argument("count", default=500, type=click.IntRange(1))
def main(count):
    trio.run(survey, count, clock=trio.testing.MockClock(autojump_threshold=0))


if __name__ == "__main__":
    main()
