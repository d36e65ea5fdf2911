"""Reading what today's code offers, in the form that `released.py` lists it."""

import importlib
import inspect

import attrs
import click

MODULES = ("trio_arena", "trio_arena.scenes", "trio_arena.testing", "trio_arena.tournament")
PROGRAMS = ("p2p", "rooms", "tictactoe", "warfare", "tournament", "custom")


def signature_of(value):
    """The signature without annotations, or "" for what is not called."""
    if not callable(value) or (isinstance(value, type) and issubclass(value, Exception)):
        return ""
    try:
        signature = inspect.signature(value)
    except ValueError:
        return ""
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    waits = "async " * inspect.iscoroutinefunction(value)
    return waits + str(inspect.Signature(bare)).replace("TASK_STATUS_IGNORED", "'IGNORED'")


def names():
    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value = getattr(module, name)
            found[path := f"{module.__name__}.{name}"] = signature_of(value)
            if isinstance(value, type) and not issubclass(value, Exception):
                fields = [field.name for field in attrs.fields(value)] if attrs.has(value) else []
                for member in {*dir(value), *fields}:
                    if not member.startswith("_"):
                        found[f"{path}.{member}"] = signature_of(getattr(value, member, None))
    return found


def commands():
    """Each command's arguments in order, and then its flags."""
    found = {}

    def visit(path, command):
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        flags = [
            flag
            for each in command.params
            if isinstance(each, click.Option)
            for flag in (*each.opts, *each.secondary_opts)
        ]
        found[path] = " ".join([*(each.name.upper() for each in arguments), *flags])
        if isinstance(command, click.Group):
            context = click.Context(command)
            for name in command.list_commands(context):
                visit(f"{path} {name}", command.get_command(context, name))

    visit("trio-arena", importlib.import_module("trio_arena.cli").main)
    for name in PROGRAMS:
        visit(name, importlib.import_module(f"trio_arena.{name}.__main__").main)
    return found


def keys(value, path=""):
    """Every key in some JSON, as a path such as `games[].result.winner`."""
    if isinstance(value, list):
        return {key for each in value for key in keys(each, f"{path}[]")}
    if not isinstance(value, dict):
        return set()
    found = set()
    for name, inner in value.items():
        if not name.isdigit():
            found |= {(key := f"{path}.{name}".lstrip(".")), *keys(inner, key)}
    return found
