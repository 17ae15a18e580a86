"""Why an item got its decision: the inputs that moved its prediction most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Texts
from core.data.dataset import Dataset
from core.data.instances import Instances, Unknown
from core.decisions.columns import Columns
from core.evaluation.formats import number
from core.predictors.policy import Policy, contributions
from core.rows.encoding import Encoder, Input

REASONS = 3
_CHUNK = 2**20  # the most contributions held at once
_NEGLIGIBLE = 1e-9  # of a row's largest contribution: a rounding error, and no reason
_FAINT = 1e-3  # of how much an item of a history usually varies: too little to name


@dataclass(frozen=True)
class Reasons:
    """The inputs that moved each decision's prediction most. They take time, so they are found only when asked for."""

    policy: Policy
    dataset: Dataset
    encoder: Encoder
    instances: Instances
    items: Ints  # (decisions,) `Columns.items`
    outputs: Ints  # (decisions,) which of its row's outputs is each decision's prediction

    @property
    def exist(self) -> bool:
        return bool(self._effects(np.flatnonzero(self.items >= 0)[:100]).any())

    def of(self, decisions: pd.Index) -> pd.DataFrame:
        """Return the columns reason_1 to reason_3, such as "age = 71 (+0.42)", for these rows of the decisions."""
        chosen = decisions.to_numpy()
        rows = self.instances.features.rows[self.items[chosen] // self.dataset.layout.items_per_row]
        return _worded(self._effects(chosen), self.dataset, self.encoder.names, rows).set_axis(decisions)

    def _effects(self, decisions: Ints) -> Floats:
        """Return what each input adds to the prediction behind each of these decisions, (decisions, inputs).

        A number and its flag for blanks count as one input. A decision that stands for no item gets 0.
        """
        items, outputs, inputs = self.items[decisions], self.outputs[decisions], self.encoder.column_inputs
        rows, places = np.unique(items.clip(0) // self.dataset.layout.items_per_row, return_inverse=True)
        effects, width = np.zeros((len(items), len(self.encoder.names))), self.instances.outputs
        step = max(1, _CHUNK // max(len(inputs) * width, 1))
        for start in range(0, len(rows), step):
            features = self.instances.features.of_rows(rows[start : start + step])
            added, least = (
                contributions(self.policy, features),
                _FAINT * np.asarray(features.transform.deviation),
            )
            added = added * (np.abs(added) >= least[..., None])
            added = np.broadcast_to(added, (*added.shape[:2], width))
            own = np.flatnonzero((items >= 0) & (places >= start) & (places < start + step))
            np.add.at(effects, (own[:, None], inputs), added[places[own] - start, :, outputs[own]])
        effects[:, self.encoder.constant_categories] = 0.0
        return effects


def explained_outputs(columns: Columns, unknown: Unknown) -> Ints:
    """Return, for each decision, the index of the model's output that its reasons explain, (decisions,).

    It is one of the outputs for the predicted parameter `unknown`, such as that of the offer that is given.
    """
    forecast, items = columns.forecast, columns.items
    if unknown.parameter.several and unknown.name in forecast.per_item:
        return columns.kind.explained(forecast[unknown.name][items], columns.decisions.values)
    return unknown.outputs.start + items % (unknown.outputs.stop - unknown.outputs.start)


def _worded(effects: Floats, dataset: Dataset, names: Sequence[str], rows: Ints) -> pd.DataFrame:
    """Word each item's largest effects as the columns reason_1 and so on, such as "age = 71 (+0.42)".

    `effects` is (items, inputs), for the inputs of these `names`. `rows` (items,) are the items' rows in the layout.
    """
    by_name = {one.name: one for one in dataset.inputs}
    inputs = [by_name[name] for name in names]
    effects = _with_pasts_as_one(effects, inputs)
    texts = np.full((len(effects), REASONS), "", dtype=object)
    strongest = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :REASONS]
    sizes = np.take_along_axis(effects, strongest, axis=1)
    strongest[np.abs(sizes) <= _NEGLIGIBLE * np.abs(sizes[:, :1])] = -1
    for position in np.unique(strongest[strongest >= 0]):
        items, places = np.nonzero(strongest == position)
        texts[items, places] = [
            f"{fact} ({'+' if size > 0 else '-'}{number(abs(size), 2)})"
            for fact, size in zip(
                _facts(dataset, inputs[position], rows[items]), sizes[items, places].tolist(), strict=True
            )
        ]
    return pd.DataFrame(texts, columns=[f"reason_{place + 1}" for place in range(REASONS)])


def _with_pasts_as_one(effects: Floats, inputs: Sequence[Input]) -> Floats:
    """Merge the effects of all the lags and means of one column, crediting their sum to the strongest of them.

    A column's lags and means move together, so a model may weigh them against each other. Only their sum means much.
    """
    effects = effects.copy()
    for column in {one.past_of for one in inputs} - {None}:
        members = np.flatnonzero([one.past_of == column for one in inputs])
        total = effects[:, members].sum(axis=1)
        worded = members[[bool(inputs[member].wording) for member in members.tolist()]]
        speaker = worded[(effects[:, worded] * np.sign(total)[:, None]).argmax(axis=1)]
        effects[:, members] = 0.0
        effects[np.arange(len(effects)), speaker] = total
    return effects


def _facts(dataset: Dataset, one: Input, rows: Ints) -> list[str]:
    """Say what an input is on some rows, such as "age = 71" or "Sold 3 four weeks ago"."""
    one = dataset.built.in_own_units(one)
    values = [value or "(blank)" for value in _values(dataset, one, rows)]
    if not one.wording:
        return [f"{one.name} = {value}" for value in values]
    name = dataset.built.subject(one.past_of or one.name)
    facts = (one.wording.format(name=name, value=value) for value in values)
    return [fact[:1].upper() + fact[1:] for fact in facts]


def _values(dataset: Dataset, one: Input, rows: Ints) -> Texts | list[str]:
    """Return an input's values as text: as the file spells them, unless the input was computed."""
    written = dataset.layout.rows
    if one.name in dataset.kinds and written.find(one.name) not in written.made:
        return written.categories(one.name)[rows]
    if one.levels is not None:
        return np.array(one.levels, dtype=object)[one.values[rows]]
    return ["" if np.isnan(value) else number(value, trailing_zeros=False) for value in one.values[rows]]
