"""Recipes, which say how to build and run a program."""

import attrs
import msgspec


class Recipe(msgspec.Struct, frozen=True, kw_only=True):
    """How to build and run a program.

    It has `run` or `python_class`, unless what to run is only known once its `build` has made it.
    """

    #: Where both commands run, as a path from the top of the program's files.
    folder: str = "."
    #: A line for the shell, or the words of a command.
    build: str | tuple[str, ...] | None = None
    run: tuple[str, ...] = ()
    #: FILE.py:CLASS or MODULE:CLASS, for a class that one of our own processes loads.
    python_class: str = ""
    #: If the recipe had to be found out, the file that the program starts in, and then the other
    #: sources that it uses. Each is a path from the top.
    parts: tuple[str, ...] = ()
    #: Other ways to build the same program, which are tried in turn if this one fails.
    otherwise: tuple["Recipe", ...] = ()

    @property
    def main(self) -> str:
        return self.parts[0] if self.parts else ""


@attrs.frozen(kw_only=True)
class Purpose:
    """What differs between kinds of program, such as bots and servers, when a recipe is found."""

    #: What the main file is likely to be called, in lower case and without its ending.
    usual_names: tuple[str, ...]
    #: A pattern for words of its protocol, which the source of such a program is sure to have.
    words: str
    #: The commands that run Python and Java.
    python: str
    java: tuple[str, ...]
    #: Whether C and C++ are compiled for speed, even if a Makefile would not do so.
    optimised: bool
