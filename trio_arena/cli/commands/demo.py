"""`trio-arena demo SYSTEM`."""

import importlib

import click

from trio_arena import protocols

SYSTEMS = protocols.having("trio_arena.{}.demo")


class _Demos(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SYSTEMS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SYSTEMS:
            return None
        demo: click.Command = importlib.import_module(f"trio_arena.{cmd_name}.demo").command
        return demo


@click.group("demo", cls=_Demos)
def command() -> None:
    """Watch bots play over real loopback sockets."""
