"""A simulated client: a player of some protocol, and the faults that it commits as it plays."""

from collections import deque
from contextlib import suppress

import trio

from tests.fuzz.samples import spoil
from tests.simulation.carriers import WebSocket

#: What a well-behaved client on a poor network does. None of it may cost anyone a game.
MISHAPS = ("hesitate", "split")
FAULTS = (
    *("stall", "trickle", "glue", "interrupt", "rubbish", "oversize", "stop reading"),
    *("close", "half-close", "reset", "vanish"),
)

# A fault can set off an endless exchange of refusals, so each client says only so much.
_MOST_REQUESTS = 400
#: Nothing that a steady client waits for takes this long.
PATIENCE = 3600


class _HungUp(Exception):
    pass


class Client:
    """Plays until its player has had enough. A `steady` one keeps to the protocol and its clocks.

    `player` has `carrier()`, `greet()`, `hear(message)`, `noise()` and `comes_back()`. The middle
    three give the requests to send.
    """

    def __init__(self, world, player):
        self._world, self._trace = world, world.trace
        self._player, self._dice = player, player.dice
        # A few faults each, so that the mild ones are not always cut short by the fatal ones.
        self._faults = MISHAPS if player.steady else self._dice.sample(FAULTS + MISHAPS, 3)
        self._requests_left = _MOST_REQUESTS
        self._end = self._carrier = None

    async def live(self):
        player, dice = self._player, self._dice
        await trio.sleep(dice.choice((0, 0, dice.uniform(0, 3))))
        for _ in range(4):
            self._carrier = player.carrier()
            websocket = isinstance(self._carrier, WebSocket)
            self._end = await self._world.dial(player, websocket=websocket)
            seconds = PATIENCE if player.steady else dice.choice((10, 60, 300))
            with (
                trio.move_on_after(seconds) as waiting,
                suppress(_HungUp, trio.BrokenResourceError),
            ):
                await self._converse(websocket)
            player.attentive &= not waiting.cancelled_caught
            hanging = waiting.cancelled_caught and player.steady and player.is_owed_an_end()
            self._trace.require(not hanging, f"{player.name} is left waiting for ever")
            self._end.close()
            if not player.comes_back():
                return
            await trio.sleep(0 if player.steady else self._pause())

    async def _converse(self, websocket):
        player, inbox = self._player, deque()
        if websocket:
            await self._transmit(self._carrier.request, self._draw_fault(), raw=True)
            inbox += await self._read()
        requests = player.greet()
        while True:
            for request in requests:
                await self._say(request)
            while not inbox:
                inbox += await self._read()
            requests = player.hear(inbox.popleft())

    async def _read(self):
        if not (data := await self._end.receive_some()):
            raise _HungUp
        return self._carrier.unwrap(data, self._end)

    async def _say(self, request):
        self._requests_left -= 1
        if request is None or self._requests_left < 0:
            raise _HungUp
        fault = self._draw_fault()
        if fault == "rubbish" and self._dice.random() < 0.7:
            await self._transmit(self._wrap(spoil(request, self._dice)), None)
        else:
            await self._transmit(self._wrap(request), fault)

    def _draw_fault(self):
        if self._dice.random() >= self._player.fault_rate:
            return None
        fault = self._dice.choice(self._faults)
        self._trace.count(self._player.name, f"{self._player.system}: {fault}")
        self._player.garbled |= fault in ("rubbish", "oversize", "trickle")
        return fault

    async def _transmit(self, data, fault, *, raw=False):
        end, dice = self._end, self._dice
        match fault:
            case "hesitate" | "stall":
                await trio.sleep(dice.uniform(0, 0.5) if fault == "hesitate" else self._pause())
            case "split" | "trickle":
                for _ in range(dice.randint(1, 3)):
                    data = self._write_some(data)
                    await trio.sleep(0.005 if fault == "split" else self._pause())
            case "glue" if not raw:
                data += dice.choice((data, self._noise(1), self._noise(20)))
            case "interrupt" if not raw:
                end.write(self._noise(1))
            case "rubbish":
                data = dice.choice((spoil(data, dice), dice.randbytes(dice.randint(1, 80)) + data))
            case "oversize":
                data = self._wrap(b'{"' + b"x" * self._player.too_long)
            case "stop reading" if not raw:
                end.write(data)
                data = self._noise(dice.choice((1, 30, 150)))
                end.write(data)
                return await trio.sleep(self._pause())
            case "close" | "half-close" | "reset" | "vanish":
                return await self._drop(data, fault)
        if data:
            end.write(data)
        return None

    async def _drop(self, data, how):
        """Go after none, some or all of `data`."""
        end, dice = self._end, self._dice
        if (share := dice.choice(("none", "some", "all"))) == "all":
            end.write(data)
        elif share == "some":
            self._player.garbled = True
            self._write_some(data)
        if how == "half-close":
            return end.write(b"")
        if how == "reset":
            await trio.sleep(dice.choice((0, 0.01)))
            end.reset()
        elif how == "vanish":
            self._world.vanish(end, self._player.system)
        elif isinstance(self._carrier, WebSocket) and dice.random() < 0.5:
            end.write(self._carrier.goodbye())
        raise _HungUp

    def _write_some(self, data):
        if cut := self._dice.randint(0, len(data)):
            self._end.write(data[:cut])
        return data[cut:]

    def _wrap(self, request):
        return self._carrier.wrap(request, self._dice)

    def _noise(self, count):
        return b"".join(self._wrap(self._player.noise()) for _ in range(count))

    def _pause(self):
        """Often exactly as long as one of the server's deadlines, so that the two race."""
        settings = self._world.settings
        deadlines = (0.05, 0.1, 0.5, 1, settings.grace_seconds, settings.turn_seconds)
        return self._dice.choice((*deadlines, self._dice.uniform(0, 2), self._dice.uniform(0, 60)))
