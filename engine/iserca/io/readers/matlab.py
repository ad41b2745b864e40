"""Rewrites a MAT file as NPZ. It is run as a program, since damaged files can crash SciPy."""

import math
import sys
from zipfile import ZipFile

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.sparse import issparse

from iserca.errors import InputError, reason
from iserca.table.limits import check_size


def convert(path: str) -> None:
    """Write the file's numbers and names to standard output."""
    wanted = []
    for name, shape, kind in whosmat(path):
        if kind not in ("struct", "object", "function", "opaque") and (
            kind != "cell" or 1 in shape
        ):
            check_size(0, 0, math.prod(shape))
            wanted.append(name)
    loaded, arrays = loadmat(path, variable_names=wanted), {}
    for name in wanted:
        array = loaded[name].toarray() if issparse(loaded[name]) else loaded[name]
        if array.dtype.hasobject:  # a cell array of names
            array = np.array(["".join(map(str, np.ravel(cell))) for cell in array.flat])
        arrays[f"{name}.npy"] = array
    with ZipFile(sys.stdout.buffer, "w") as archive:
        for member, array in arrays.items():
            with archive.open(member, "w", force_zip64=True) as stream:
                np.save(stream, array, allow_pickle=False)


if __name__ == "__main__":
    try:
        convert(sys.argv[1])
    except NotImplementedError:
        sys.exit("It is in the format 7.3. Save it with the option -v7.")
    except InputError as error:
        sys.exit(str(error))
    except Exception as error:
        sys.exit(f"It may be damaged: {reason(error)}.")
