"""A tournament relay for any two-player game: it pairs, passes files on and keeps the scores."""

from trio_arena.tournament.blocking import BlockingClient
from trio_arena.tournament.client import Client
from trio_arena.tournament.hosting import Server
from trio_arena.tournament.wire import (
    BadFile,
    EndFile,
    ErrorFile,
    File,
    GameFile,
    TournamentFile,
    parse_file,
)

__all__ = [
    "BadFile",
    "BlockingClient",
    "Client",
    "EndFile",
    "ErrorFile",
    "File",
    "GameFile",
    "Server",
    "TournamentFile",
    "parse_file",
]
