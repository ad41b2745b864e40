"""The forces of t-SNE (van der Maaten and Hinton, 2008). A place is a complex number, x + iy."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.sparse import csr_array

from iserca.arrays import Floats, Ints

Places = NDArray[np.complex64]


_CELLS = 2.3  # across the grid, for each square root of the rows: a cell is about as wide as a row
_ROOM = 0.7  # the distance below which a row is hardly pulled, in widths of the Cauchy kernel
_CELL_SIZES = 8  # for each doubling. Few sizes let one kernel serve many steps


def affinities(neighbors: Ints) -> csr_array:
    """Symmetric weights, shape (n, n), that sum to 1 in the average row. Nearer weighs more."""
    n, k = neighbors.shape
    weights = 1 / (np.arange(k, dtype=np.float32) + 1)
    weights /= 2 * weights.sum()
    one_way = csr_array((np.tile(weights, n), neighbors.ravel(), np.arange(n + 1) * k), (n, n))
    return one_way + one_way.T


def attraction(places: Places, rows: Ints, weights: csr_array) -> tuple[Places, Floats]:
    """The pull on each of `rows` toward its neighbors, and the stiffness of that pull.

    `weights` holds the affinities of these rows only.
    """
    toward = places.take(weights.indices) - places[rows].repeat(np.diff(weights.indptr))
    squares = toward.real**2 + toward.imag**2
    stiffness = weights.data / (1 + squares)
    # Close by, the pull fades. Without that, a tight cluster would be one spot on the screen.
    toward *= squares / (squares + _ROOM**2)
    starts = weights.indptr[:-1]
    return np.add.reduceat(toward * stiffness, starts), np.add.reduceat(stiffness, starts)


def strain(places: Places, rows: Ints, weights: csr_array) -> Floats:
    """The energy that `attraction` lowers: how far each of `rows` lies from its neighbors."""
    toward = places.take(weights.indices) - places[rows].repeat(np.diff(weights.indptr))
    return np.add.reduceat(weights.data * np.log1p(abs(toward) ** 2), weights.indptr[:-1])


def repulsion(places: Places) -> Places:
    """The push on each row from all others, by convolution on a grid (particle-mesh)."""
    size = fft.next_fast_len(int(_CELLS * np.sqrt(len(places))) + 16, real=True)
    x, y = places.real - places.real.min(), places.imag - places.imag.min()
    exact = max(x.max(), y.max(), 1e-3) / (size - 2)
    cell = float(2 ** (np.ceil(_CELL_SIZES * np.log2(exact)) / _CELL_SIZES))
    (right, column), (up, row) = np.modf(x / cell), np.modf(y / cell)
    corners = (row * size + column).astype(np.intp) + np.array([[0], [1], [size], [size + 1]])
    shares = np.array([(1 - right) * (1 - up), right * (1 - up), (1 - right) * up, right * up])
    density = np.bincount(corners.ravel(), shares.ravel(), size**2).astype(np.float32)
    spectrum = fft.rfft2(density.reshape(size, size), (2 * size, 2 * size))
    # Transforming one axis at a time skips the padding, which is half of each.
    fields = fft.ifft(spectrum * _kernels(size, cell), axis=1, overwrite_x=True)[:, :size]
    closeness, push_x, push_y = fft.irfft(fields)[:, :, :size].reshape(3, -1)
    push: Places = ((push_x + 1j * push_y)[corners] * shares).sum(axis=0)
    # On the grid, a row is less close to itself than the kernel's 1.
    blur = 2 * (right * (1 - right) + up * (1 - up))
    own = (1 - blur * cell**2 / (1 + cell**2) * (1 - blur / 4)).sum()
    return push * np.float32(len(places) / max(density @ closeness - own, 1e-3 * own))


@lru_cache(8)
def _kernels(size: int, cell: float) -> Places:
    """The spectra of the Cauchy kernel, and of the two components of its push."""
    along = (np.fft.fftfreq(2 * size) * 2 * size * cell).astype(np.float32)
    x, y = along, along[:, None]
    cauchy = 1 / (1 + x**2 + y**2)
    spectra: Places = fft.rfft2(np.array([cauchy, x * cauchy**2, y * cauchy**2]))
    return spectra
