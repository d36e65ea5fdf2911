"""Symmetric matrices that are kept as a list of their cells, since few pairs of a large field meet.

Importing this module imports numpy.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

#: Up to this size a matrix is written out whole, which takes the cube of that size to solve.
MOST_WRITTEN_OUT = 1000

_GROUPS = 250
_MOST_STEPS = 2000

Array = NDArray[np.float64]
Places = NDArray[np.intp]


def sums(places: Places, values: Array, size: int) -> Array:
    """The sum of the `values` at each of `size` places."""
    return np.bincount(places.ravel(), values.ravel(), size).astype(float, copy=False)


class Matrix(NamedTuple):
    """A positive definite matrix: its `diagonal`, plus each of `values` at its row and column."""

    diagonal: Array
    rows: Places
    columns: Places
    values: Array

    def solve(self, wanted: Array, tolerance: float = 1e-10) -> Array:
        """What the matrix turns into `wanted`. A large one is solved by conjugate gradients."""
        if (size := len(wanted)) <= MOST_WRITTEN_OUT:
            return np.linalg.solve(self._between(np.arange(size)), wanted).astype(float)
        found, rest = np.zeros(size), wanted
        direction = scaled = rest / self.diagonal
        first = miss = rest @ scaled
        for _ in range(_MOST_STEPS):
            if miss <= first * tolerance**2:
                break
            moved = self.diagonal * direction
            moved += sums(self.rows, self.values * direction[self.columns], size)
            length = miss / (direction @ moved)
            found, rest = found + length * direction, rest - length * moved
            scaled, before = rest / self.diagonal, miss
            miss = rest @ scaled
            direction = scaled + miss / before * direction
        return found

    def variances(self, levels: Array) -> Array:
        """With the inverse as their covariance, the variance of each value less the mean of all.

        In a large matrix, those of like `levels` are taken as a group. A variance is then that of
        the group, and that of the member within it.
        """
        groups = np.arange(size := len(levels))
        if size > MOST_WRITTEN_OUT:
            groups = levels.argsort().argsort() * _GROUPS // size
        covariance, shares = np.linalg.inv(self._between(groups)), np.bincount(groups) / size
        with_mean = covariance @ shares
        of_groups: Array = covariance.diagonal() - 2 * with_mean + shares @ with_mean
        if size <= MOST_WRITTEN_OUT:
            return of_groups
        within = 1 / self._eased() - 1 / sums(groups, self.diagonal, len(shares))[groups]
        found: Array = of_groups[groups] + within
        return found

    def _eased(self) -> Array:
        """The diagonal, less what each value loses because its neighbours are in doubt too."""
        size = len(self.diagonal)
        cells, places = np.unique(self.rows * size + self.columns, return_inverse=True)
        rows, columns = np.divmod(cells, size)
        lost = sums(places, self.values, len(cells)) ** 2 / self.diagonal[columns]
        return self.diagonal - sums(rows, lost, size)

    def _between(self, groups: Places) -> Array:
        """The matrix written out, with the rows and the columns of each group added up."""
        size = int(groups.max()) + 1
        cells = sums(groups[self.rows] * size + groups[self.columns], self.values, size * size)
        return cells.reshape(size, size) + np.diag(sums(groups, self.diagonal, size))
