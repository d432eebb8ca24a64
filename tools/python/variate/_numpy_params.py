"""Parameters that NumPy's Generator takes and our functions do not, in the form that those take."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays

SHORT_LIST = 64


def last_values(ends: object) -> NDArray[np.uint64] | None:
    """The inclusive upper bounds, if some exclusive one is 2^64, which no dtype holds."""
    holds_objects = isinstance(ends, np.ndarray) and ends.dtype == object
    if not (holds_objects or isinstance(ends, list | tuple)):
        return None
    items = np.asarray(ends, object)
    if 2**64 not in items:
        return None
    are_ends = all(isinstance(end, int | np.integer) and 0 < end <= 2**64 for end in items.flat)
    return np.asarray(items - 1, np.uint64) if are_ends else None


def _is_short_and_whole(pvals: Any) -> bool:
    """A quick test that a few floats sum to 1, since NumPy takes microseconds for each step."""
    if type(pvals) is np.ndarray and pvals.size <= SHORT_LIST:
        pvals = pvals.tolist()
    if type(pvals) is not list or len(pvals) > SHORT_LIST or {*map(type, pvals)} != {float}:
        return False
    return bool(abs(sum(pvals) - 1) < 1e-13)


def with_remainder(pvals: Any) -> NDArray[Any] | None:
    """Gives the last outcome what the others leave. None if not needed, or not on the host."""
    if _is_short_and_whole(pvals):
        return None
    if hasattr(pvals, "__dlpack__") and not _arrays.is_on_host(pvals):
        return None
    if _arrays.has_no_values(pvals):
        return None
    width = getattr(getattr(pvals, "dtype", None), "itemsize", None)
    rows = _arrays.host_values(_arrays.detached(pvals), "pvals")
    if rows.ndim == 0 or rows.size == 0:
        return None
    rounding = {8: 1e-12, 4: 2e-6}.get(width or rows.itemsize, 0.01)
    # cumsum adds in a fixed order, which sum does not.
    missing = 1 - rows.cumsum(-1, np.float64)[..., -1]
    if not (is_off := abs(missing) > rounding).any():
        return None
    last, left = rows[..., -1], rows[..., -1] + missing
    # The library refuses what is no probability.
    is_replaced = is_off & (left >= -rounding) & (last >= 0) & (last <= 1)
    rows = rows.astype(np.float64)
    rows[..., -1] = np.where(is_replaced, left.clip(0, 1), last)
    return rows


def nearest_covariance(cov: Any, check_valid: str, tol: float) -> NDArray[np.float64] | None:
    """What NumPy samples from in place of a matrix that is no covariance, after its warning or
    error. None unless it is a square matrix of finite numbers.
    """
    matrix = _arrays.host_values(_arrays.detached(cov), "cov").astype(np.float64)
    if matrix.ndim != 2 or len(matrix) != len(matrix.T) or not np.isfinite(matrix).all():
        return None
    _, sizes, axes = np.linalg.svd(matrix)
    nearest: NDArray[np.float64] = (axes.T * sizes) @ axes
    if check_valid != "ignore" and not np.allclose(nearest, matrix, rtol=tol, atol=tol):
        message = "covariance is not symmetric positive-semidefinite; correct cov, or raise tol"
        if check_valid == "raise":
            raise ValueError(message)
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return (nearest + nearest.T) / 2
