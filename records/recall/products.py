"""Products of matrices, in parts so small that BLAS starts no threads, which would only add delay."""

import numpy as np

from records.recall.term_table import Numbers

_MULTIPLICATIONS, _VALUES = 1 << 18, 1 << 13  # up to which OpenBLAS stays in one thread, with a matrix and a vector


def products(many: Numbers, few: Numbers) -> Numbers:
    """A row for each of `few`, with its dot product with each of `many`.

    The order of a sum varies from row to row, so equal rows are sure to tie only where no sum is rounded.
    """
    few = few.astype(np.float32, copy=False)
    step = max((_MULTIPLICATIONS if len(few) > 1 else _VALUES) // max(few.size, 1), 1)
    if len(many) <= step:
        return few @ many.astype(np.float32, copy=False).T
    parts = (many[start : start + step].astype(np.float32, copy=False) for start in range(0, len(many), step))
    return np.concatenate([few @ part.T for part in parts], axis=1)
