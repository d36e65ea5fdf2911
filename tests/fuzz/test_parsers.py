"""The fuzzer's targets on seeded input, which needs no atheris."""

from random import Random

import pytest

from tests.fuzz.samples import SAMPLES, spoil
from tests.fuzz.targets import TARGETS

INPUTS = 1000


@pytest.mark.parametrize("parser", TARGETS)
def test_spoilt_input_is_read_or_cleanly_refused(parser):
    dice = Random(parser)
    for _ in range(INPUTS):
        data = dice.choice(SAMPLES[parser])
        for _ in range(dice.randrange(4)):
            data = spoil(data, dice)
        try:
            TARGETS[parser](data)
        except Exception as error:
            error.add_note(f"The input was {data!r}")
            raise
