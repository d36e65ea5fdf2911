"""What a tournament server must do."""

from itertools import combinations

from trio_arena.check.breaches import Excused, on_the_way, require
from trio_arena.check.cases import Suite
from trio_arena.check.peer import Hangup, Silence, quote
from trio_arena.check.servers import as_a_server
from trio_arena.check.tournament.players import NAMES, Relay, open_relay
from trio_arena.check.tournament.wire import File

# These servers are apt to keep their files in the working folder, where copies would clash.
SUITE = Suite(
    "tournament",
    as_a_server(open_relay, usual_port=2232),
    words="TOURNAMENTFILE|NEXTPLAYERS",
    concurrent=False,
)

_SPACED_NAME = "two words"


def _scores(file: File) -> dict[str, float]:
    names = sorted(name for name, _ in file.scores)
    expected = f"one line `PLAYERSCORE: NAME SCORE` for each of {', '.join(NAMES)}"
    require(names == list(NAMES), expected, quote(file.raw))
    return dict(file.scores)


async def _first_result(relay: Relay, lead: int) -> tuple[float, float]:
    """The points of the sender of the last game file, and of its receiver."""
    white, black = await relay.begin()
    with on_the_way():
        await relay.play(lead)
        scores = _scores(relay.notice)
    return scores[black], scores[white]


@SUITE.case(1, "After `start`, everyone gets a TOURNAMENTFILE with all the scores", fresh=True)
async def starts(relay: Relay) -> None:
    await relay.join()
    await relay.start()
    scores = _scores(relay.notice)
    require(not any(scores.values()), "every score at 0", quote(relay.notice.raw))


@SUITE.case(2, "NEXTPLAYERS names two players, one W and one B", fresh=True)
async def pairs(relay: Relay) -> None:
    await relay.join()
    with on_the_way():
        await relay.start()
    white, black = relay.pair
    for name, (file, *_) in relay.files.items():
        expected = f"the same `NEXTPLAYERS` for {name} as for the others"
        require(file.seats == {"W": white, "B": black}, expected, quote(file.raw))


@SUITE.case(3, "GAMESPLAYED counts the finished games", fresh=True)
async def counts_games(relay: Relay) -> None:
    await relay.begin()
    notices = [relay.notice]
    with on_the_way():
        await relay.play(1)
    if not relay.over:
        notices.append(relay.notice)
    for count, notice in enumerate(notices):
        counted = notice.values("GAMESPLAYED") == [str(count)]
        require(counted, f"`GAMESPLAYED: {count}`", quote(notice.raw))


@SUITE.case(4, "A GAMEFILE reaches the opponent unchanged, in both directions", fresh=True)
async def relays(relay: Relay) -> None:
    for sender in await relay.begin():
        sent, came = await relay.relay(sender)
        require(came.lines == sent.lines, quote(sent.raw.strip()), quote(came.raw))


@SUITE.case(5, "A GAMEFILE goes to nobody else", fresh=True)
async def relays_to_one(relay: Relay) -> None:
    white, black = await relay.begin()
    with on_the_way():
        await relay.play(1)
    for name, files in relay.files.items():
        sender = {white: black, black: white}.get(name)
        for file in files:
            meant = file.keyword != "GAMEFILE" or file.values("FPLAYER") == [sender]
            require(meant, f"no game file for {name} but an opponent's", quote(file.raw))


@SUITE.case(6, "The GAMEFILE that ends a game is passed on too", fresh=True)
async def relays_the_result(relay: Relay) -> None:
    white, black = await relay.begin()
    with on_the_way():
        await relay.relay(white)
    await relay.relay(black, lead=1)


@SUITE.case(7, "A GAMESCORE above 0 is a win for the sender", fresh=True)
async def scores_a_win(relay: Relay) -> None:
    sender, receiver = await _first_result(relay, 2)
    require(sender > receiver, "more points for the sender", quote(relay.notice.raw))


@SUITE.case(8, "A GAMESCORE below 0 is a win for the receiver", fresh=True)
async def scores_a_loss(relay: Relay) -> None:
    sender, receiver = await _first_result(relay, -2)
    require(sender < receiver, "more points for the receiver", quote(relay.notice.raw))


@SUITE.case(9, "A GAMESCORE of 0 is a draw", fresh=True)
async def scores_a_draw(relay: Relay) -> None:
    sender, receiver = await _first_result(relay, 0)
    require(sender == receiver, "the same points for both", quote(relay.notice.raw))


@SUITE.case(10, "PLAYERSCORE lines ascend by score", fresh=True)
async def sorts(relay: Relay) -> None:
    await relay.begin()
    with on_the_way():
        await relay.play_all()
    for file in relay.files[NAMES[0]]:
        scores = [score for _, score in file.scores]
        require(scores == sorted(scores), "the lowest score first", quote(file.raw))


@SUITE.case(11, "Once every pair has played, everyone gets an ENDFILE with the scores", fresh=True)
async def ends(relay: Relay) -> None:
    await relay.begin()
    await relay.play_all()
    for pair in combinations(NAMES, 2):
        expected = f"a game between {' and '.join(pair)}"
        require(set(pair) in relay.games, expected, f"`ENDFILE` after game {len(relay.games)}")
    for *_, last in relay.files.values():
        require(last.keyword == "ENDFILE", "an `ENDFILE` for every player", quote(last.raw))
        _scores(last)


@SUITE.case(12, "A name with a space does not get into the tournament")
async def refuses_a_space(relay: Relay) -> None:
    if relay.server.running is None:
        spaced = await relay.connect(_SPACED_NAME, "spaced")
        try:
            answer = File(await spaced.receive("a refusal"))
        except Hangup:
            return
        except Silence:
            raise Excused("Nothing was refused, and only a start would show the names.") from None
        require(answer.keyword == "ERROR_LOG", "a refusal", quote(answer.raw))
        return
    await relay.join(NAMES[:2])
    await relay.connect(_SPACED_NAME, "spaced")
    with on_the_way():
        await relay.start()
    entered = _SPACED_NAME.encode() in relay.notice.raw
    require(not entered, f"no player called `{_SPACED_NAME}`", quote(relay.notice.raw))
