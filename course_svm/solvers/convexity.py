"""Whether a user's kernel makes training a convex problem.

Without an offset K must be positive semidefinite. With one, Σβ = 0, so only the centred matrix
matters. That admits conditionally positive definite kernels, such as −‖x − z‖ and additive χ².
"""

import numpy as np

from . import Array

# An error in K's entries up to this share of the largest is rounding. A kernel that is computed
# in single precision, by expanding ‖x − z‖², can lose that much.
_ROUNDING = 2e-5
# A matrix that is too large to test whole is tested in blocks of up to this many rows.
_BLOCK = 256


def centred(K: Array) -> Array:
    """The kernel matrix of the same points less their mean."""
    K = K - K.mean(axis=1, keepdims=True)
    return K - K.mean(axis=0)


def _allowance(K: Array) -> float:
    return (_ROUNDING * np.abs(K).max() or 1.0) * len(K) ** 0.5


def require_symmetric(K: Array) -> None:
    """Refuse a matrix unless it is symmetric up to rounding."""
    if np.abs(K - K.T).max() > _allowance(K):
        raise ValueError("the kernel is not symmetric: k(x, z) differs from k(z, x)")


def require_convex(K: Array, offset: bool) -> None:
    """Refuse a matrix unless it is symmetric and convex up to rounding."""
    require_symmetric(K)
    shifted = centred(K) if offset else K.copy()
    shifted.flat[:: len(K) + 1] += _allowance(K)
    try:
        np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        raise ValueError(
            "the kernel is indefinite (not positive semidefinite) on this data, so it is no inner "
            "product and training is not a convex problem. Use a valid kernel, or set the negative "
            "eigenvalues of its matrix to zero"
        ) from None


def require_convex_blocks(K: Array, offset: bool) -> None:
    """Test blocks of evenly spaced rows, so that each mixes the classes. Every row is in one."""
    count = 1 + (len(K) - 1) // _BLOCK
    for first in range(count):
        require_convex(K[first::count, first::count], offset)


def nearest_convex(K: Array, offset: bool) -> Array:
    """For a K that `require_convex` accepts, a positive semidefinite one with the same dual."""
    values, vectors = np.linalg.eigh(centred(K) if offset else K)
    return (vectors * np.maximum(values, 0)) @ vectors.T
