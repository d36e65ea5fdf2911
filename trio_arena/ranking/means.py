"""Mean scores: their intervals, and the sequential test on them."""

import math

import attrs

_Z_95 = 1.959964
#: With fewer samples than this, their spread says too little for an interval.
FEWEST_SAMPLES = 5


@attrs.define
class Mean:
    """The mean and spread of some samples, in constant memory."""

    count: int = 0
    value: float = 0
    #: The sum of the squared distances from the mean.
    squares: float = 0

    def add(self, sample: float, times: int = 1) -> None:
        self.count += times
        before = sample - self.value
        self.value += before * times / self.count
        self.squares += times * before * (sample - self.value)

    def margin(self) -> float | None:
        """Half the width of the mean's 95% interval, if there are enough samples."""
        return margin(self.squares, self.count - 1, self.count)

    def ratio(self, low: float, high: float) -> float:
        """The log-likelihood ratio of a true mean of `high` to one of `low`."""
        if not self.count:
            return 0
        # One imagined sample keeps it finite where all the real ones are equal.
        variance = (self.squares + (high - low) ** 2) / self.count
        misses = [variance + (self.value - mean) ** 2 for mean in (low, high)]
        return self.count / 2 * math.log(misses[0] / misses[1])


def margin(squares: float, freedom: int, count: float) -> float | None:
    """Student's 95% margin for a mean of `count` samples, given a sum of squares of their kind."""
    if freedom < FEWEST_SAMPLES - 1:
        return None
    # The first terms of the quantile's series, which are right to 0.01 from 4 degrees of freedom.
    quantile = _Z_95 + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3
    return quantile * math.sqrt(squares / freedom / count)
