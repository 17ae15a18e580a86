"""The Whittle index of a person who is in one of two states, where the higher state earns 1 each period.

It is the subsidy for not treating at which treating and not treating are equally good (Whittle 1988). With p(s, a)
the chance of state 1 next, and Δ(s) = p(s, 1) - p(s, 0):

    index(s) = γ Δ(s) / (1 - γ (p(1, b) - p(0, b)))

b is the best action in the other state at that subsidy: to treat if its Δ is the greater.
"""

import numpy as np

from core.arrays import Floats


def whittle_index(chances: Floats, state: int, discount: float) -> tuple[Floats, Floats]:
    """Return each person's index in this `state`, (people,), and its gradient in the `chances`.

    Those are p(s, a), shaped (actions, states, people).
    """
    people, lifts = np.arange(chances.shape[2]), chances[1] - chances[0]
    action = (lifts[1 - state] > lifts[state]).astype(int)
    worth = discount / (1 - discount * (chances[action, 1, people] - chances[action, 0, people]))
    gradient = np.zeros_like(chances)
    gradient[1, state], gradient[0, state] = worth, -worth
    gradient[action, 1, people] += lifts[state] * worth**2
    gradient[action, 0, people] -= lifts[state] * worth**2
    return lifts[state] * worth, gradient
