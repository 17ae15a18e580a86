"""The vertices next to a vertex of a linear relaxation.

A basis of the binding constraints gives one direction for each constraint that it lets go of. If no other constraint
binds, those are all the edges. At a degenerate vertex others do bind, and block some of the directions. Pivoting on
a blocked direction gives another basis of the same vertex, with other edges. There can be exponentially many
bases and edges, so a random walk visits some of them.
"""

import numpy as np
from scipy.linalg import null_space, qr

from core.arrays import Floats
from core.problems.geometry.relaxation import Relaxation

ZERO = 1e-9
ENOUGH = 256  # edges, after which no further basis is visited


def steps_to_adjacent(
    relaxation: Relaxation, vertex: Floats, pivots: int, rng: np.random.Generator
) -> Floats:
    """Return the vectors from a vertex to adjacent vertices, (edges, variables). An unbounded edge has length 1.

    At a degenerate vertex some may be missed, since at most `pivots` other bases are tried.
    """
    directions = edges(*relaxation.normals(vertex), pivots, rng)
    levels, rates = relaxation.rows @ vertex, directions @ relaxation.rows.T
    room = np.where(rates > 0, relaxation.ceilings - levels, relaxation.floors - levels)
    reach = np.divide(room, rates, out=np.full(rates.shape, np.inf), where=np.abs(rates) > 100 * ZERO).min(
        axis=1
    )
    return directions * np.where(np.isinf(reach), 1.0, reach)[:, None]


def edges(inequalities: Floats, equalities: Floats, pivots: int, rng: np.random.Generator) -> Floats:
    """Find extreme rays of the cone of d with inequalities @ d <= 0 and equalities @ d = 0.

    Returns unit vectors, (rays, variables). A degenerate cone is explored by at most `pivots` random pivots,
    so some rays may be missed.
    """
    count = len(inequalities)
    tableau, room = _first_basis(inequalities, equalities, rng)
    found: dict[bytes, Floats] = {}
    blocked, changed = np.zeros(len(tableau), dtype=bool), np.arange(len(tableau))
    for pivot in range(pivots + 1):
        blocked[changed] = (tableau[changed, :count] < -ZERO).any(axis=1)
        for edge in tableau[changed[~blocked[changed]]]:
            found[np.packbits(edge[:count] > ZERO).tobytes()] = edge[count:]  # known by what it lets go of
        if pivot == pivots or len(found) >= ENOUGH or not blocked.any():
            break
        candidates = np.flatnonzero(blocked)
        changed = _pivot(tableau, room, candidates[rng.integers(len(candidates))])
    directions = np.reshape(list(found.values()), (-1, inequalities.shape[1]))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return np.where(np.abs(directions) > ZERO, directions, 0.0)


def _first_basis(inequalities: Floats, equalities: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Choose a first basis of inequalities, and return its tableau and each inequality's slack (`room`).

    A row of the tableau is a direction: how fast it opens each inequality, and then how it moves each variable.
    The inequalities outside the basis get a random room, which settles every tie between pivots.
    """
    free = null_space(equalities, rcond=ZERO) if len(equalities) else np.eye(inequalities.shape[1])
    opening = -inequalities @ free
    _, triangle, order = qr(opening.T, mode="economic", pivoting=True)
    basis = order[: np.count_nonzero(np.abs(np.diag(triangle)) > ZERO)]
    room = rng.uniform(1, 2, len(inequalities))
    room[basis] = 0.0
    return np.linalg.lstsq(opening[basis].T, np.vstack([opening, free]).T)[0], room


def _pivot(tableau: Floats, room: Floats, direction: int) -> np.ndarray:
    """Pivot the tableau's row `direction` on the first inequality that blocks it, updating `tableau` and `room`.

    Returns the indices of the rows that changed.
    """
    rates = tableau[direction, : len(room)]
    blocking = np.flatnonzero(rates < -ZERO)
    first = blocking[(room[blocking] / -rates[blocking]).argmin()]
    room -= room[first] / rates[first] * rates
    back = tableau[direction] / rates[first]
    changed = np.flatnonzero(np.abs(tableau[:, first]) > ZERO)
    tableau[changed] -= tableau[changed, first, None] * back
    tableau[direction] = back
    return changed
