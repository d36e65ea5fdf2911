"""Fuzz the parsers with atheris, which is not a dependency: `.venv/bin/pip install atheris`.

    .venv/bin/python -m scripts.fuzz --seconds 150 [PARSER]...

What must hold for each parser is in tests/fuzz/targets.py. An input that breaks it is printed.
Once the parser is mended, make that input a test of its own.
"""

import importlib.util
import multiprocessing
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path
from random import Random

import click

from tests.fuzz.samples import SAMPLES, spoil

# Longer inputs are several times slower. The seeded tests in tests/fuzz try those.
LONGEST_INPUT = 512
HANG_SECONDS = 60


def fuzz(parser: str, seconds: float, seed: int, corpus: Path) -> None:
    """Fuzz one parser and end the process, since libFuzzer never returns."""
    import atheris

    with atheris.instrument_imports(include=["trio_arena"]):
        from tests.fuzz.targets import TARGETS
    finds: dict[object, bytes] = {}
    inputs = 0
    # libFuzzer's own limit is on the wall clock, which says little on a busy machine.
    deadline = time.process_time() + seconds

    def try_one(data: bytes) -> None:
        nonlocal inputs
        inputs += 1
        try:
            TARGETS[parser](data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
            finds[cause] = min(finds.get(cause, data), data, key=len)
        if time.process_time() > deadline:
            click.echo(f"{parser}: {inputs:,} inputs, {len(finds)} finds")
            for cause, shortest in finds.items():
                click.echo(f"  {cause}: {shortest!r}")
            os._exit(bool(finds))

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        dice = Random(seed)
        if dice.random() < 0.5:
            return atheris.Mutate(data, longest)
        return spoil(data, dice)[:longest]

    for number, sample in enumerate(SAMPLES[parser]):
        (corpus / str(number)).write_bytes(sample)
    flags = [f"-seed={seed}", f"-max_len={LONGEST_INPUT}", f"-timeout={HANG_SECONDS}"]
    flags += ["-verbosity=0", "-len_control=0", f"-artifact_prefix={tempfile.gettempdir()}/"]
    atheris.Setup([sys.argv[0], *flags, str(corpus)], try_one, custom_mutator=mutate)
    atheris.Fuzz()


@click.command(help=__doc__)
@click.argument("parsers", nargs=-1, type=click.Choice(list(SAMPLES)))
@click.option("--seconds", default=150.0, show_default=True, help="CPU time for each parser.")
@click.option("--seed", default=1, show_default=True)
def main(parsers: tuple[str, ...], seconds: float, seed: int) -> None:
    if importlib.util.find_spec("atheris") is None:
        raise click.ClickException("atheris is missing; run .venv/bin/pip install atheris")
    failed = []
    for parser in parsers or SAMPLES:
        with tempfile.TemporaryDirectory() as corpus:
            child = multiprocessing.Process(target=fuzz, args=(parser, seconds, seed, Path(corpus)))
            child.start()
            child.join()
        if child.exitcode:
            failed.append(parser)
    if failed:
        raise click.ClickException(f"there are finds in {', '.join(failed)}")


if __name__ == "__main__":
    main()
