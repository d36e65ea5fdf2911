"""What a Warfare server must do. It holds one game, so every case with a shot needs its own."""

from functools import partial

from trio_arena.check.breaches import on_the_way, require
from trio_arena.check.cases import Suite
from trio_arena.check.peer import Peer
from trio_arena.check.servers import as_a_server
from trio_arena.check.trial import stretch
from trio_arena.check.warfare.players import Battlefield, is_quit, open_battlefield

SUITE = Suite("warfare", as_a_server(open_battlefield, usual_port=5000), words="(?i)shoot")

# The dead may get no answer, so nothing shows when the server has read their shot.
_UNANSWERED_SECONDS = 0.3


def _is_news(field: Battlefield, name: str, line: bytes) -> bool:
    return bool(line.strip()) and name.encode() in line.lower() and line not in field.seen


async def _fight_to_the_end(field: Battlefield) -> list[Peer]:
    ahmed, fatma, zeinab = players = await field.gather(3)
    await field.kill(ahmed, fatma)
    await field.shoot(ahmed, zeinab.name)
    for player in players:
        await player.find(f"the line `quit` for {player.name}, with one player alive", is_quit)
    return players


@SUITE.case(1, "`login` is answered")
async def answers_a_login(field: Battlefield) -> None:
    await field.log_in()
    require(not any(map(is_quit, field.seen)), "the player to be let in", "`quit`")


@SUITE.case(2, "`players` lists every player with score 0")
async def lists_players(field: Battlefield) -> None:
    with on_the_way():
        first, second = await field.log_in(), await field.log_in()
    await field.expect_scores(first, "before any shot", **{first.name: 0, second.name: 0})


@SUITE.case(3, "A taken name is refused with `quit`")
async def refuses_a_taken_name(field: Battlefield) -> None:
    with on_the_way():
        owner = await field.log_in()
        twin = await field.connect("twin")
    twin.send(f"login {owner.name}".encode())
    await twin.find("the line `quit` after a login with a taken name", is_quit)


@SUITE.case(4, "A kill gives the shooter a point", fresh=True)
async def rewards_a_kill(field: Battlefield) -> None:
    ahmed, fatma, *_ = await field.gather(4)
    await field.shoot(ahmed, fatma.name)
    await field.expect_scores(ahmed, "after ahmed shot fatma", ahmed=1, zeinab=0, omar=0)


@SUITE.case(5, "A kill costs the victim a point", fresh=True)
async def charges_the_victim(field: Battlefield) -> None:
    ahmed, fatma, *_ = await field.gather(4)
    await field.kill(ahmed, fatma)
    await field.expect_scores(ahmed, "after ahmed shot fatma", fatma=-1)


@SUITE.case(6, "The scoreboard tells the dead from the living", fresh=True)
async def shows_the_dead(field: Battlefield) -> None:
    ahmed, fatma, *_ = await field.gather(4)
    await field.kill(ahmed, fatma)
    await field.scoreboard(
        ahmed,
        "another status for fatma, who is dead, than for zeinab",
        lambda board: board["fatma"].status != board["zeinab"].status,
    )


@SUITE.case(7, "Every player, dead or alive, is told of a death", fresh=True)
async def tells_everyone(field: Battlefield) -> None:
    ahmed, fatma, zeinab, _ = players = await field.gather(4)
    for victim in (fatma, zeinab):
        with on_the_way():
            for player in players:
                # A server need not answer the dead.
                if player is fatma and victim is zeinab:
                    field.seen.update(player.take_unread())
                else:
                    await field.scoreboard(player)
        await field.shoot(ahmed, victim.name)
        for player in players:
            # The victim may be told as "you".
            tells = partial(_is_news, field, "" if player is victim else victim.name)
            await player.find(f"a line that tells {player.name} of {victim.name}'s death", tells)


@SUITE.case(8, "Shooting the dead costs the shooter a point", fresh=True)
async def charges_for_a_wasted_shot(field: Battlefield) -> None:
    ahmed, fatma, zeinab, _ = await field.gather(4)
    board = await field.kill(ahmed, fatma)
    await field.shoot(zeinab, fatma.name)
    scores = {"zeinab": board["zeinab"].score - 1, "fatma": board["fatma"].score}
    await field.expect_scores(zeinab, "after zeinab shot fatma, who was dead", **scores)


@SUITE.case(9, "The dead cannot kill", fresh=True)
async def disarms_the_dead(field: Battlefield) -> None:
    ahmed, fatma, zeinab, _ = await field.gather(4)
    before = await field.kill(ahmed, fatma)
    await field.shoot(fatma, zeinab.name)
    await field.trial.pause(_UNANSWERED_SECONDS * stretch())
    await field.scoreboard(
        ahmed,
        "zeinab unharmed by fatma, who was dead",
        lambda after: after["zeinab"] == before["zeinab"],
    )


@SUITE.case(10, "The game goes on while two players are alive", fresh=True)
async def goes_on(field: Battlefield) -> None:
    ahmed, fatma, zeinab = await field.gather(3)
    await field.shoot(ahmed, fatma.name)
    for player in (ahmed, zeinab):
        await field.scoreboard(player)
    require(not any(map(is_quit, field.seen)), "no end yet", "`quit`")


@SUITE.case(11, "With one player left alive, everyone gets `quit`", fresh=True)
async def ends(field: Battlefield) -> None:
    await _fight_to_the_end(field)


@SUITE.case(12, "Every connection is closed after the last `quit`", fresh=True, advice=True)
async def closes(field: Battlefield) -> None:
    with on_the_way():
        players = await _fight_to_the_end(field)
    for player in players:
        await player.expect_close(f"the connection of {player.name} closed after `quit`")


@SUITE.case(13, "Shooting oneself or an unknown name changes nothing", fresh=True, advice=True)
async def ignores_a_wild_shot(field: Battlefield) -> None:
    ahmed, *_ = await field.gather(3)
    before = await field.scoreboard(ahmed)
    for name in ("nobody", ahmed.name):
        await field.shoot(ahmed, name)
        expected = f"no change after ahmed shot {name}"
        await field.scoreboard(ahmed, expected, lambda after: after == before)
