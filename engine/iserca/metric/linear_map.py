"""The result of learning: one linear map, scaling included. NumPy only."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats

BLOCK_CELLS = 2**17  # a block of centered rows stays in the processor's cache


@dataclass(frozen=True, eq=False)
class LinearMap:
    """Sends a row `x` to `(x - mean) @ components.T`."""

    mean: Floats  # (d,)
    components: Floats  # (k, d) the learned space's principal axes, largest variance first

    def apply(self, X: Floats, n_axes: int | None = None) -> Floats:
        """Coordinates on the leading axes, shape (n, n_axes). Float32 rows give float32."""
        axes = self.components[:n_axes].T
        dtype = np.float32 if X.dtype == np.float32 else np.float64
        space = np.empty((len(X), axes.shape[1]), dtype)
        size = max(64, BLOCK_CELLS // X.shape[1])
        for start in range(0, len(X), size):
            # Centering first, in float64, keeps a large offset from swamping the differences.
            space[start : start + size] = (X[start : start + size] - self.mean) @ axes
        return space
