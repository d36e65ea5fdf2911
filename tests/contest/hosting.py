"""Bots of known strength, a client of the API, and a contest's server in this process."""

import http.client
import io
import json
import shutil
import sys
import zipfile
from contextlib import asynccontextmanager, chdir
from pathlib import Path

import attrs
import pytest
import trio

from tests.processes import PATIENCE
from tests.programs.samples import write
from trio_arena.cli.contest_running import start_contests
from trio_arena.contest.contest_file import read_contest
from trio_arena.contest.running import Cores
from trio_arena.custom.server import CustomServer
from trio_arena.failures import HostFault
from trio_arena.hall.ids import hash_token
from trio_arena.net.limits import Limits
from trio_arena.net.tasks import background
from trio_arena.referee.game_loading import load_game
from trio_arena.referee.orders import Failure
from trio_arena.referee.pool import Pool
from trio_arena.referee.seating import CannotRun, open_table
from trio_arena.server.context import open_context
from trio_arena.server.protocol import serve
from trio_arena.server.settings import Settings
from trio_arena.store.members import Credentials, Members, add_member
from trio_arena.web.server import WebServer

needs_sandbox = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


def write_contest(folder, more="", game="Highest", name="term"):
    shutil.copy(Path(__file__).with_name("highest.py"), folder)
    path = folder / f"{name}.toml"
    path.write_text(f'game = "highest.py:{game}"\nstart-seconds = 60\nmove-seconds = 30\n{more}')
    return path


def python_bot(number, first="pass"):
    return (
        "import sys\n"
        "for line in sys.stdin:\n"
        "    if '\"turn\"' in line:\n"
        f"        {first}\n"
        f"        print('I pick {number}', file=sys.stderr, flush=True)\n"
        f"        print('{{\"number\": {number}}}', flush=True)\n"
    )


def marked_contest(folder, more="", game="Highest"):
    """Beating `easy`, which picks 5, gives 30 points. Beating `hard`, which picks 15, gives 70."""
    write(folder, {"easy/bot.py": python_bot(5), "hard/bot.py": python_bot(15)})
    tables = '[bots]\neasy = "dir:easy"\nhard = "dir:hard"\n[marks]\neasy = 30\nhard = 70\n'
    return write_contest(folder, f"{more}\n{tables}", game)


def zipped(files):
    """A key may be a `ZipInfo`."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, contents in files.items():
            archive.writestr(name, contents, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def ask(port, path, token=None, body=None, **headers):
    """A request with a `body` is a POST. The reply has `body`, and `json` if it is that."""
    if token is not None:
        headers["Authorization"] = f"Bearer {token}"
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    try:
        connection.request("GET" if body is None else "POST", path, body, headers)
        reply = connection.getresponse()
        reply.body = reply.read()
    finally:
        connection.close()
    if reply.headers["content-type"] == "application/json":
        reply.json = json.loads(reply.body)
    return reply


@asynccontextmanager
async def no_pool(config, jobs):
    raise HostFault("no games in this test")
    yield


@asynccontextmanager
async def pool_here(config, jobs):
    """Real games with real bots, refereed in this process, which saves starting a worker."""
    source = config.game_source
    with chdir(source.cwd if source else "."):
        maker = load_game(source.recipe.python_class if source else config.game, config.options)

    orders, waiting = trio.open_memory_channel(0)
    tell, endings = trio.open_memory_channel(0)

    async def serve():
        series, take = await waiting.receive()
        while True:
            try:
                async with open_table(config, attrs.evolve(maker, source=source), series) as table:
                    while table.suits(series):
                        await table.play(series, take)
                        await tell.send(None)
                        series, take = await waiting.receive()
            except CannotRun as error:
                await tell.send(Failure("host", str(error), error.bot))
                series, take = await waiting.receive()

    async def referee(*order):
        await orders.send(order)
        return await endings.receive()

    async with background() as nursery:
        nursery.start_soon(serve)
        yield Pool(lambda number: referee, lambda: 1)


async def add_members(store, names):
    """Add those who are missing. A token is the name, and one that begins with "ta" is staff's."""

    def job(db):
        for name in (each for each in names if each not in known):
            hashes = Credentials(hash_token(name), hash_token(f"link of {name}"))
            add_member(db, name, name, hashes, staff=name.startswith("ta"))

    known = {each.name for each in await Members(store).all()}
    await store.write(job)


class Host:
    """A server whose members were added by `add_members`."""

    def __init__(self, context, port, contests):
        self.context, self.port, self.contests = context, port, contests
        self.running, self.members = contests[0], Members(context.store)

    async def ask(self, *arguments, **headers):
        return await trio.to_thread.run_sync(lambda: ask(self.port, *arguments, **headers))

    async def get(self, path, token=None):
        reply = await self.ask(path, token)
        assert reply.status == 200, reply.body
        return reply.json

    async def upload(self, name, body, filename="bot.py", contest="term", **headers):
        path = f"/actions/contests/{contest}/versions?filename={filename}"
        return await self.ask(path, name, body, **headers)

    async def until(self, path, holds, token=None):
        with trio.fail_after(2 * PATIENCE):
            while not holds(found := await self.get(path, token)):  # noqa: ASYNC110
                await trio.sleep(0.05)
        return found

    async def hand_in(self, name, source):
        """Return the version once it has been tried."""
        number = (await self.upload(name, source.encode())).json["number"]
        path = f"/api/contests/term/versions/{number}"
        return await self.until(path, lambda version: version["accepted"] is not None, name)


@asynccontextmanager
async def open_host(*paths, open_pool=no_pool, names=("ann", "bob"), **limits):
    files = list(map(read_contest, paths))
    settings = Settings(data=paths[0].parent / "data", limits=Limits(**limits))
    async with open_context(settings) as context, background() as nursery:
        await add_members(context.store, names)
        contests = await start_contests(context, files, Cores(open_pool, 1), nursery)
        hosted = CustomServer(context, files[0].settings.new_game)
        web = WebServer(context, {hosted.name: hosted}, contests)
        yield Host(context, await nursery.start(serve, web, 0), contests)
