from dataclasses import replace

from core.problems.assignment import Dispatch
from tests.core.problems.cases import Case
from tests.core.problems.cases.assignment import pairs


def priced(parameters, scale=1.0):
    per_item = dict(parameters.per_item)
    per_item["costs"] = scale * per_item.pop("benefits")
    return replace(parameters, per_item=per_item)


def cases(rng):
    template = Dispatch(agents="agent", tasks="task")
    yield Case(template, priced(pairs(rng, [1, 12, 20, 12])))
    yield Case(template, priced(pairs(rng, [6, 20]), 1e-9))
    yield Case(template.changed({"eligible": "able"}), priced(pairs(rng, [15, 4, 15], restricted=True), 1e9))
