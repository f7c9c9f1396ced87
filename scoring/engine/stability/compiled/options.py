"""How the functions of this package are compiled and cached."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Records = NDArray[np.void]

# Every fast-math licence but those that assume away infinity and NaN, which mark slips that cannot happen.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "arcp", "nsz"},
    "no_cfunc_wrapper": True,
    "_nrt": False,  # nothing here allocates, so nothing needs its references counted
}
INTERNAL_OPTIONS: dict[str, Any] = OPTIONS | {"no_cpython_wrapper": True}
_HERE = Path(__file__).parent
_SOURCES = [*sorted(_HERE.glob("*.py")), _HERE.parent / "cells.py", _HERE.parent / "workspace.py"]
_DIGEST = sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:12]


def internal(function: Callable) -> Any:
    """For a function that only compiled code calls. Its callers' caches hold it."""
    return njit(**INTERNAL_OPTIONS)(function)


def merged(function: Callable) -> Any:
    """For a function in an inner loop, where passing its arguments would cost as much as its work."""
    return njit(forceinline=True, **INTERNAL_OPTIONS)(function)


def inlined(function: Callable) -> Any:
    """For a thin wrapper. numba optimises a function afresh with all that it calls, so each level costs seconds."""
    return njit(inline="always", **OPTIONS)(function)


def exported(function: Callable) -> Any:
    """For a function that Python calls.

    numba's cache notices a change only to the function's own file. It names its files after the function,
    so a digest of all the sources in that name makes it notice every change.
    """
    function.__qualname__ += f"_{_DIGEST}"
    return njit(cache=True, nogil=True, **OPTIONS)(function)
