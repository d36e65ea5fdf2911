"""A p2p program that has been started in one role, and the connection to it."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

import trio

from trio_arena.check.breaches import Breach
from trio_arena.check.launch import Running, launch, scratch_folder
from trio_arena.check.p2p import maps, wire
from trio_arena.check.peer import LIMITS, Hangup, Peer, Silence, quote
from trio_arena.check.ports import claim_port
from trio_arena.check.subject import Role, Subject, fill
from trio_arena.check.trial import Trial
from trio_arena.games.battleships.rules import P2P
from trio_arena.net.addresses import LOOPBACK, listen, port_of
from trio_arena.net.tcp import wrap_stream

ERROR_LINE = "Błąd komunikacji"
#: The cases that name a message of the wrong form, and one with a wrong word.
FORM_CASE, SPELLING_CASE = 5, 6

# How long to wait for a missing newline: briefly, where the program is known to send none.
_QUIET_SECONDS = 0.5
_BRIEF_QUIET_SECONDS = 0.02
_MOST_COPIES = 8
# Well under the protocol's second, so that a hasty timer fails only the case that times it.
_SOONEST_TIMER_SECONDS = 0.15
_FOLLOW_SECONDS = 0.6
_SECOND_LINE_SECONDS = 0.1


class ProgramLink:
    def __init__(
        self,
        trial: Trial,
        running: Running,
        peer: Peer,
        place: int | trio.SocketListener,
        map_file: tuple[Path, bytes],
    ) -> None:
        self.running = running
        self.peer = peer
        self.heard: list[wire.Message] = []
        #: When the checker last sent anything, and the time before that.
        self.sent_at = self._prompted_at = 0.0
        #: The cells of the checker's last two shots. A resend may echo the earlier one.
        self._aim = self._earlier_aim = ""
        self._known_to_echo = False
        self._trial = trial
        self._map_file, self._map = map_file
        #: The port of a server, or the listener that awaits a client.
        self._place = place

    @property
    def _echoes(self) -> bool:
        return self._known_to_echo or bool(self.heard and self.heard[-1].echo)

    def map_is_intact(self) -> bool:
        return self._map_file.is_file() and self._map_file.read_bytes() == self._map

    async def connect(self, *, newlines: bool) -> None:
        if isinstance(self._place, int):
            stream = await self.running.reach(self._place)
        else:
            expected = f"a connection to port {port_of([self._place])}"
            stream = await self.running.while_starting(expected, self._place.accept)
        self._trial.remark(self.peer.name, "connected")
        quiet = (_QUIET_SECONDS if newlines else _BRIEF_QUIET_SECONDS) * self._trial.slack
        framer = partial(wire.Frames, quiet=quiet)
        await self.peer.open(stream, partial(wrap_stream, framer=framer, limits=LIMITS))

    def send(self, data: bytes) -> None:
        self._prompted_at, self.sent_at = self.sent_at, trio.current_time()
        self.peer.send(data)

    def say(self, dialect: wire.Dialect, word: wire.Word, name: str = "") -> None:
        """Answer the program's last shot with `word`, and shoot at `name`."""
        self._aim, self._earlier_aim = name, self._aim
        self._known_to_echo = dialect.echoes
        self.send(dialect.write(word, name, self.heard[-1].name if self.heard else ""))

    async def hear_turn(self, expected: str) -> wire.Message:
        """The next message that is not a resend, which a busy machine can bring about.

        A copy of the last message is also what a repeated shot looks like. If the program's timer
        can have fired, the copy is a turn only if nothing follows it.
        """
        previous = self.heard[-1:]
        try:
            message = await self.hear(expected)
        except Hangup as hangup:
            if previous and self.heard[-2:] == previous * 2:
                came = f"only resends, as if it did not understand, and then {hangup.finding.came}"
                raise Hangup(expected, came) from None
            raise
        for _ in range(_MOST_COPIES):
            if [message] != previous:
                break
            self._trial.doubt()
            if message.word == "start":
                message = await self.hear(expected)
            elif self.peer.heard_at - self._prompted_at < _SOONEST_TIMER_SECONDS:
                break
            else:
                try:
                    message = await self.hear(expected, within=_FOLLOW_SECONDS)
                except Silence:
                    break
        return message

    async def hear(self, expected: str, within: float | None = None) -> wire.Message:
        """The next message, even if it takes several lines."""
        raw = b""
        while wire.is_prelude(raw) or raw.strip() == self._aim.encode():
            raw += await self.peer.receive(expected, within)
        message = wire.read(raw, self._aim)
        if message is not None and message.lacks_cell:
            try:
                more = await self.peer.receive(expected)
                message = wire.with_shot_from(more, message) or wire.read(raw + more, self._aim)
            except Breach:
                message = None
        if message is None or message.lacks_cell:
            self._trial.doubt()  # a pause in the middle of a line would look like this
            case = SPELLING_CASE if wire.has_only_a_strange_word(raw) else FORM_CASE
            raise Breach(expected, quote(raw.removesuffix(b"\n")), case=case)
        aims = (self._aim, self._earlier_aim) if self._echoes else (self._aim,)
        if message.name in aims and not message.lead and message.word not in ("start", "surrender"):
            message = await self._look_past_an_echo(message)
        if not message.ending and not message.before:
            self._trial.doubt()
        self.heard.append(message)
        return message

    async def _look_past_an_echo(self, message: wire.Message) -> wire.Message:
        """Its cell is the checker's own last one: a shot by chance, or an echo before the shot."""
        seconds = _FOLLOW_SECONDS if self._echoes or not self.heard else _SECOND_LINE_SECONDS
        line = await self.peer.peek(seconds * self._trial.slack)
        # From a program that is not known to echo, a copy of a line is a resend.
        is_resend = not self._echoes and message.raw in (line, *(m.raw for m in self.heard[-1:]))
        if is_resend or (whole := wire.with_shot_from(line, message)) is None:
            return message
        await self.peer.receive("the shot")
        return whole


@asynccontextmanager
async def open_link(
    trial: Trial, subject: Subject, role: Role, fleet: maps.Fleet
) -> AsyncIterator[ProgramLink]:
    """Start the program with `fleet` as its map. The link is not connected yet."""
    async with AsyncExitStack() as stack:
        map_file = stack.enter_context(scratch_folder()) / "map.txt"
        ending = "" if subject.map_form == "line" else "\n"
        map_file.write_bytes(written := "".join(r + ending for r in maps.own_map(fleet)).encode())
        place: int | trio.SocketListener
        if role == "server":
            place = port = stack.enter_context(claim_port())
        else:
            place = await stack.enter_async_context((await listen(LOOPBACK, 0))[0])
            port = port_of([place])
        command = fill(subject.command_as(role), mode=role, port=port, map=map_file, host=LOOPBACK)
        launching = launch(trial, subject.place_as(role), command, map_file)
        running = await stack.enter_async_context(launching)
        running.farewell = ERROR_LINE
        ships = (" ".join(map(P2P.cell_name, ship)) for ship in fleet)
        trial.remark("map", ", ".join(ships))
        peer = Peer(trial, role)
        running.hang_up = peer.abandon
        yield ProgramLink(trial, running, peer, place, (map_file, written))
