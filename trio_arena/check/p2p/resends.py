"""Cases on the resend rule.

A time is measured from the checker's last message, which the program's timer cannot have started
before. So a busy machine can make a resend look late, which is tried again, but never early.
"""

import math
from contextlib import suppress

from trio_arena.check.breaches import Breach, on_the_way, require
from trio_arena.check.p2p import maps
from trio_arena.check.p2p.game import RESEND_SECONDS, Game
from trio_arena.check.p2p.game_starter import in_both_roles
from trio_arena.check.p2p.link import ERROR_LINE
from trio_arena.check.peer import Hangup, Silence, quote

_EARLIEST = 0.8 * RESEND_SECONDS
_AT_ONCE = 0.1
_LATEST = 1.6 * RESEND_SECONDS
# "Three attempts" is read both with and without the first sending.
_FEWEST_RESENDS, _MOST_RESENDS = 2, 3
_GIVING_UP_CASE = 22
_GARBAGE = ("abrakadabra", "hokus pokus;A1", "simsalabim", "abrakadabra;B2")
_AFTER_SILENCE = "the last message again after 1 s of silence"


async def _one_turn(game: Game) -> None:
    with on_the_way():
        await game.shoot_water()


async def _garble(game: Game, number: int) -> float:
    """Send a line that means nothing, and return how long the resend took."""
    text = _GARBAGE[number]
    game.link.send(game.habits.dialect.frame(text.encode()))
    return await game.resend(f"the last message again after `{text}`") - game.link.sent_at


async def _count_resends(game: Game, *, garble: bool) -> None:
    expected = "two or three resends, and then the end of the connection"
    for count in range(_MOST_RESENDS + 1):
        try:
            await (_garble(game, count) if garble else game.resend(_AFTER_SILENCE))
        except Breach as breach:
            if count == 0:
                with on_the_way():
                    raise
            if count >= _FEWEST_RESENDS and isinstance(breach, Hangup):
                return
            raise Breach(expected, f"{count} resent, and then {breach.finding.came}") from None
    raise Breach(expected, "a fourth resend")


@in_both_roles(20, "After silence it sends its last message again")
async def resends(game: Game) -> None:
    await _one_turn(game)
    await game.resend(_AFTER_SILENCE)


@in_both_roles(21, "It waits 1 s before each resend")
async def waits_a_second(game: Game) -> None:
    await _one_turn(game)
    times = [game.link.peer.heard_at]
    for count in range(1, _FEWEST_RESENDS + 1):
        with on_the_way():
            times.append(await game.resend(_AFTER_SILENCE))
        waited = times[-1] - game.link.sent_at
        expected = f"resend {count} after {count} s of silence"
        require(waited >= count * _EARLIEST, expected, f"one after {waited:.2f} s")
    gap = min(times[1] - times[0], times[2] - times[1])
    if gap > _LATEST:
        game.trial.doubt()
        raise Breach("a resend every second", f"one every {gap:.1f} s")


@in_both_roles(_GIVING_UP_CASE, "Against silence it gives up after two or three resends")
async def gives_up_on_silence(game: Game) -> None:
    await _one_turn(game)
    await _count_resends(game, garble=False)


@in_both_roles(23, f"When it gives up it prints `{ERROR_LINE}`")
async def says_that_it_gave_up(game: Game) -> None:
    await _one_turn(game)
    with on_the_way():
        for count in range(_MOST_RESENDS + 1):
            try:
                await game.resend("the program to give up" if count else _AFTER_SILENCE)
            except Hangup:
                break
            except Silence:
                if ERROR_LINE in game.link.running.stdout:
                    return
                raise
        else:
            raise Breach("the program to give up", "a fourth resend", case=_GIVING_UP_CASE)
    lines = await game.finish()
    if not any(ERROR_LINE in line for line in lines):
        on_stderr = any(ERROR_LINE in line for line in game.link.running.program.log.tail(100))
        last = f"{quote(lines[-1])} as the last line" if lines else "nothing on stdout"
        require(on_stderr, f"`{ERROR_LINE}` in UTF-8", last)
        game.trial.advise(False, f"`{ERROR_LINE}` on stdout", "that line on stderr")


@in_both_roles(24, "After a line that it cannot understand, it resends and plays on")
async def survives_garbage(game: Game) -> None:
    await _one_turn(game)
    for number in range(_FEWEST_RESENDS):
        await _garble(game, number)
        await game.shoot_water()


@in_both_roles(25, "It survives a shot at a cell that does not exist")
async def survives_a_bad_cell(game: Game) -> None:
    await _one_turn(game)
    with on_the_way():
        await _garble(game, 0)
        await game.shoot_water()
    game.send_bad_cell()
    try:
        await game.resend("the last message again after a shot at Z99")
    except (Hangup, Silence):
        raise
    except Breach as breach:
        game.trial.advise(False, breach.finding.expected, breach.finding.came)


@in_both_roles(26, "A line that it cannot understand brings the resend at once")
async def resends_at_once(game: Game) -> None:
    await _one_turn(game)
    with on_the_way():
        waited = await _garble(game, 0)
    if waited > _EARLIEST:
        game.trial.doubt()
        raise Breach("a resend at once", f"one after {waited:.2f} s")
    if waited > _AT_ONCE:  # a timer that is too short must not pass for a reaction
        resent, period = game.link.peer.heard_at, math.inf
        with suppress(Breach):
            period = await game.resend(_AFTER_SILENCE) - resent
        if waited > _EARLIEST * period:
            game.trial.doubt()
            raise Breach("a resend at once", f"one after {waited:.2f} s, as after silence")


@in_both_roles(27, "Against lines that it cannot understand it gives up after two or three resends")
async def gives_up_on_garbage(game: Game) -> None:
    await _one_turn(game)
    await _count_resends(game, garble=True)


@in_both_roles(28, "A good turn starts the count of resends again")
async def forgets_old_resends(game: Game) -> None:
    await _one_turn(game)
    with on_the_way():
        await _garble(game, 0)
        await game.shoot_water()
    # Always the same line, so that a crash on another one is left to its own case.
    for _ in range(_MOST_RESENDS):
        await _garble(game, 0)
        await game.shoot_water()


@in_both_roles(39, "After a resend for silence, it plays on")
async def plays_on_after_silence(game: Game) -> None:
    await _one_turn(game)
    for cells in (maps.cells("F7 C2"), maps.cells("A1 G7")):
        with on_the_way():
            await game.resend(_AFTER_SILENCE)
        await game.sink(cells)
