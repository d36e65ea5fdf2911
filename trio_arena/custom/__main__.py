"""`python -m trio_arena.custom [serve|client|bot]`."""

from contextlib import suppress

import click

from trio_arena.console import options
from trio_arena.console.prompts import Prompter, Quit
from trio_arena.console.running import Group, run
from trio_arena.console.serving import run_server, server_options
from trio_arena.custom import bot as bot_client
from trio_arena.custom import client as console
from trio_arena.custom import wire
from trio_arena.custom.hosting import hosted_games_options
from trio_arena.custom.server import CustomServer
from trio_arena.engine.rules import Rules
from trio_arena.net.framing import Lines
from trio_arena.net.tcp import open_tcp
from trio_arena.programs.game_loading import load_game
from trio_arena.programs.opening import open_bot
from trio_arena.server.logs import set_up_logging
from trio_arena.server.settings import Settings
from trio_arena.text import NAME_LENGTH

_game_option = click.option(
    "--game", required=True, metavar="FILE_OR_MODULE:CLASS", help="The game's rules."
)


@click.group(cls=Group, default="serve")
def main() -> None:
    """Any game, over TCP or WebSocket. With no command it serves."""


@main.command()
@hosted_games_options
@options.port_option(wire.PORT)
@server_options
def serve(settings: Settings, games: list[Rules], port: int) -> None:
    """Host the built-in games and your own, and seat players as they arrive."""
    run_server(settings, port, lambda context: CustomServer(context, *games))


@main.command()
@_game_option
@options.server_address(wire.PORT)
@options.name_option
@options.opponent_options
def client(
    game: str, host: str, port: int, name: str | None, against: str | None, room: str | None
) -> None:
    """Play from the console."""
    rules = load_game(game)()
    hello = wire.Hello(name or wire.ANONYMOUS, against, room, games=1)

    async def converse() -> None:
        prompter, again = Prompter(), True
        with suppress(Quit):
            while again:
                async with open_tcp(host, port, Lines) as connection:
                    connection.send(wire.encode_hello(hello))
                    await console.play(connection, rules, prompter)
                again = await prompter.play_again()

    run(converse)


@main.command()
@_game_option
@options.server_address(wire.PORT)
@options.bot_option
@options.name_option
@options.opponent_options
@options.games_options
@options.verbose_option
def bot(
    *,
    game: str,
    host: str,
    port: int,
    bot: str | None,
    name: str | None,
    against: str | None,
    room: str | None,
    games: int,
    pace: float,
    verbose: bool,
) -> None:
    """Let a bot play whoever waits, or wait for someone."""
    set_up_logging(verbose)
    rules = load_game(game)()

    async def play() -> None:
        async with open_bot(bot, rules) as running_bot, open_tcp(host, port, Lines) as connection:
            hello = wire.Hello(name or running_bot.name[:NAME_LENGTH], against, room, games)
            connection.send(wire.encode_hello(hello))
            for _ in range(games):
                click.echo(await bot_client.play(connection, rules, running_bot, pace))

    run(play)


if __name__ == "__main__":
    main(prog_name="python -m trio_arena.custom")
