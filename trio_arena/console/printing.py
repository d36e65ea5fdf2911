"""What any command may print: news on stderr, JSON on stdout, and times."""

import sys
from datetime import datetime

import click
import msgspec


def say(text: str) -> None:
    # Not `err=True`: a progress bar replaces `sys.stderr`, to keep our lines above itself.
    click.echo(text, file=sys.stderr)


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)).decode())


def local_time(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}"
