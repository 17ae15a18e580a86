import numpy as np


def relaxed_differences(problem, name, predicted, truth, smoothing, step=1e-7):
    """The gradient of `relax` in the parameter `name`, by central differences."""
    gradient = np.empty_like(predicted[name])
    for place in np.ndindex(gradient.shape):
        nudge = np.zeros_like(gradient)
        nudge[place] = step
        up, down = (
            problem.relax(predicted.changed(**{name: predicted[name] + move}), truth, smoothing)[0].sum()
            for move in (nudge, -nudge)
        )
        gradient[place] = (up - down) / (2 * step)
    return gradient
