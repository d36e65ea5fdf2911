"""The process in which a FILE.py:CLASS bot runs. Its arguments are the bot, and any own game.

Before the bot pipe begins it writes one line, which is empty or says why the bot cannot be loaded.
"""

import sys

from trio_arena.failures import describe_failure
from trio_arena.programs.bot_side import serve_pipe, take_standard_streams
from trio_arena.programs.loading import LoadError, load_bot, load_class


def main(bot_spec: str, game_spec: str | None = None) -> None:
    reader, writer = take_standard_streams()
    try:
        game = load_class(game_spec)() if game_spec else None
        bot = load_bot(bot_spec)
    except LoadError as error:
        writer.write(str(error).encode(errors="replace") + b"\n")
        writer.close()
        sys.exit(2)
    writer.write(b"\n")
    writer.flush()
    try:
        serve_pipe(lambda _name: bot, game, reader, writer)
    except Exception as error:
        sys.exit(describe_failure(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
