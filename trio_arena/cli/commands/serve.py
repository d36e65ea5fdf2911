"""`trio-arena serve`."""

from typing import Any

import click

from trio_arena.console import options
from trio_arena.console.hosting import Settings, server_options
from trio_arena.console.running import run
from trio_arena.custom import wire as custom
from trio_arena.rooms import wire as rooms
from trio_arena.tictactoe import wire as tictactoe
from trio_arena.tournament import wire as tournament
from trio_arena.tournament.plan import MOST_PLAYERS
from trio_arena.warfare import wire as warfare

PORTS = {
    "rooms": rooms.PORT,
    "tictactoe": tictactoe.PORT,
    "warfare": warfare.PORT,
    "tournament": tournament.PORT,
    "game": custom.PORT,
    "web": 8000,
}


def _read_names(_ctx: click.Context, _param: click.Parameter, text: str | None) -> set[str]:
    if text is None:
        return set(PORTS) - {"game"}
    names = {name.strip().lower() for name in text.split(",")} - {""}
    if not names or not names <= set(PORTS):
        raise click.BadParameter(f"choose from {', '.join(PORTS)}")
    return names


@click.command("serve")
@click.option("--only", metavar="NAME,…", callback=_read_names, help=f"Of: {', '.join(PORTS)}.")
@options.together(*(options.port_option(port, f"--{name}-port") for name, port in PORTS.items()))
@click.option("--game", metavar="FILE_OR_MODULE:CLASS", help="Host a game of your own as well.")
@click.option(
    "--tournament-players",
    type=click.IntRange(2, MOST_PLAYERS),
    default=4,
    help="A tournament starts when this many have joined.",
)
@click.option("--fresh", is_flag=True, help="Do not resume an unfinished tournament.")
@server_options
def command(
    settings: Settings,
    only: set[str],
    game: str | None,
    tournament_players: int,
    fresh: bool,
    **ports: Any,
) -> None:
    """Start every server, and the web front."""
    from trio_arena.cli.serving import Lineup, serve

    if game is None and "game" in only:
        raise click.UsageError("--only game needs --game FILE_OR_MODULE:CLASS")
    chosen = {name: ports[f"{name}_port"] for name in PORTS if name in only}
    if game is not None:
        chosen["game"] = ports["game_port"]
    lineup = Lineup(chosen, game, tournament_players, fresh)
    run(lambda: serve(settings, lineup), until_stopped=True)
