"""The process in which a FILE.py:CLASS bot runs.

Its arguments are the bot and, for a game of the user's own, that game and its folder. Before the
bot pipe begins it writes one line, which is empty or says why the bot cannot be loaded.
"""

import sys
from pathlib import Path

from trio_arena.engine.game import AnyGame
from trio_arena.failures import describe_failure
from trio_arena.programs.bot_side import print_traceback, serve_pipe, take_standard_streams
from trio_arena.programs.loading import LoadError, as_imported_now, load_bot, load_class


def main(bot_spec: str, game_spec: str = "", game_folder: str = "") -> None:
    reader, writer = take_standard_streams()
    try:
        kind = load_class(game_spec, Path(game_folder)) if game_spec else None
        bot = load_bot(bot_spec)
    except LoadError as error:
        if error.__cause__ is not None:
            print_traceback(error.__cause__)
        writer.write(str(error).encode(errors="replace") + b"\n")
        writer.close()
        sys.exit(2)
    try:
        game: AnyGame | None = as_imported_now(kind)() if kind else None
        writer.write(b"\n")
        writer.flush()
        serve_pipe(lambda _name: bot, game, reader, writer)
    except Exception as error:
        print_traceback(error)
        sys.exit(describe_failure(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
