"""Metropolis sweeps of the Ising model on a square lattice that wraps around."""

import numpy as np
from numpy.typing import NDArray

import variate


@variate.kernel
def flip(spins: variate.InOut, key: variate.Key, beta: float, colour: int) -> None:
    """Updates the squares of one colour of a chessboard, of which no two are neighbours."""
    rows, columns = spins.shape
    site = variate.global_index()
    if site >= spins.size // 2:
        return
    i = site // (columns // 2)
    j = site % (columns // 2) * 2 + (i + colour) % 2
    field = spins[(i - 1) % rows, j] + spins[(i + 1) % rows, j]
    field += spins[i, (j - 1) % columns] + spins[i, (j + 1) % columns]
    odds = variate.math.exp(-2 * beta * np.float32(spins[i, j] * field))
    if variate.RandomStream(key, site).unit() < odds:
        spins[i, j] = -spins[i, j]


def sweep(spins: NDArray[np.int8], key: variate.Key, beta: float) -> None:
    """`spins` holds 1 and -1, and its sides are even. A tensor of PyTorch or CuPy works too."""
    rows, columns = spins.shape
    for colour in range(2):
        flip.launch(rows * columns // 2, spins, key.fold_in(colour), beta, colour)


if __name__ == "__main__":
    for beta in (0.3, 0.5):  # Order sets in at 0.4407.
        spins = np.ones((128, 128), np.int8)
        for key in variate.Key(1925).split(300):
            sweep(spins, key, beta)
        print(f"at beta = {beta}, the mean spin is {spins.mean():.2f}")
