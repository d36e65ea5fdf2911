"""One game between two real p2p peers, over a link that stalls, splits, glues, lies and breaks."""

from functools import partial
from random import Random

import trio

from tests.p2p.simulation import OurPeer, Stalls, Weather, laggy_pair, wrong_results
from trio_arena.games.battleships.board import Board
from trio_arena.games.battleships.rules import P2P
from trio_arena.p2p import wire

FAULTS = ("split", "rubbish", "glue", "stop reading", "close", "reset", "vanish")
# The protocol has no message numbers, so only these are sure to leave every result true.
_SURVIVED = {"split"}
_NEVER_MISLEADING = {"split", "close", "reset", "vanish"}
_LONGEST_GAME = 3600


class _Meddler(trio.abc.Stream):
    """Stands between a peer and its link."""

    def __init__(self, name, stream, faults, dice, trace):
        self.committed = set()
        self.closed = False
        self._name, self._stream, self._faults = name, stream, faults
        self._dice, self._trace = dice, trace
        self._deaf_until = 0

    async def send_all(self, data):
        dice = self._dice
        if dice.random() < 0.04:
            self.committed.add(fault := dice.choice(self._faults))
            self._trace.count(self._name, f"p2p: {fault}")
            match fault:
                case "split":
                    cut = dice.randint(1, len(data) - 1)
                    await self._stream.send_all(data[:cut])
                    data = data[cut:]
                case "rubbish":
                    data = dice.choice([dice.randbytes(20), b"?\n", b"x" * 5000]) + data
                case "glue":
                    data += data
                case "stop reading":
                    self._deaf_until = trio.current_time() + dice.uniform(0, 6)
                case "close":
                    await self._stream.aclose()
        if "reset" in self.committed:
            raise trio.BrokenResourceError
        if not self.committed & {"close", "vanish"}:
            self._trace.note(self._name, data)
            await self._stream.send_all(data)

    async def wait_send_all_might_not_block(self):
        await trio.lowlevel.checkpoint()

    async def receive_some(self, max_bytes=None):
        if trio.current_time() < self._deaf_until:
            await trio.sleep_until(self._deaf_until)
        if "reset" in self.committed:
            raise trio.BrokenResourceError
        return await self._stream.receive_some(max_bytes)

    async def aclose(self):
        self.closed = True
        if "vanish" not in self.committed:
            await self._stream.aclose()


async def duel(dice, trace):
    weather = Weather()
    stalls = Stalls(Random(dice.random()), weather)
    faults = ["split", *dice.sample(FAULTS, dice.randint(0, 2))]
    peers, streams = [], []
    with trio.move_on_after(_LONGEST_GAME) as playing:
        async with trio.open_nursery() as nursery:
            for role, end in zip(
                ("client", "server"), laggy_pair(dice, weather, stalls), strict=True
            ):
                peers.append(OurPeer(Random(dice.random()), partial(stalls.draw, role)))
                streams.append(_Meddler(f"p2p {role}", end, faults, Random(dice.random()), trace))
                nursery.start_soon(partial(peers[-1].play, streams[-1], client=role == "client"))
    trace.tally["p2p: stall"] += stalls.count
    trace.require(not playing.cancelled_caught, "a p2p peer is left waiting for ever")
    trace.require(all(stream.closed for stream in streams), "a p2p connection is left open")
    _check(*peers, streams[0].committed | streams[1].committed, trace)


def _check(one, other, committed, trace):
    outcome = {one.won, other.won}
    trace.count("p2p", "p2p: ends played" if outcome == {True, False} else "p2p: ends given up")
    trace.require(outcome not in ({True}, {False}), "a p2p game has not exactly one result")
    if committed <= _SURVIVED:
        trace.require(outcome == {True, False}, f"p2p gives up: {one.failure or other.failure}")
    for peer, opponent in ((one, other), (other, one)):
        trace.require((peer.won is None) == bool(peer.failure), "a p2p peer ends with no word")
        trace.require(_gives_only_answers(peer), "a ship leaks from a p2p peer")
        trace.require(not peer.won or opponent.won is False, "a p2p peer wins a game not lost")
        if committed <= _NEVER_MISLEADING:
            wrong = wrong_results(peer, opponent)
            trace.require(not wrong, f"the replay of a p2p game differs at {wrong}")


def _gives_only_answers(peer):
    """Whether each line sent is a message, and answers a shot that was received."""
    board = Board(P2P, peer.fleet)
    possible = set()
    for line in peer.lines:
        match line[0], wire.parse(line[2:]):
            case "<", wire.Start(cell) | wire.Reply(_, cell):
                possible.add(board.shoot(cell).result)
            case ">", wire.Reply(outcome) if outcome not in possible:
                return False
            case ">", wire.Surrender() if not board.all_sunk:
                return False
            case ">", wire.Garbage():
                return False
    return True
