"""At most one of several offers for each item. The solver numbers the offers from 1, and gives 0 for none."""

import numpy as np
import pandas as pd

from core.arrays import Arrays, Floats, Ints
from core.decisions import headers
from core.decisions.kinds.choice import Choice
from core.decisions.kinds.kind import Picture
from core.problems.offers.given import of_offer_given


class Offer(Choice):
    main_column = "offer"

    @property
    def offers(self) -> tuple[str, ...]:
        return self.template.alternatives(self.template.predict[0])

    def amounts(self, decisions: Floats) -> Floats:
        return (decisions > 0).astype(np.float64)

    def columns(self, decisions: Floats) -> Arrays:
        names = np.array(["", *self.offers], dtype=object)
        return super().columns(decisions) | {"offer": names[decisions.astype(np.int64)]}

    def applicable(self, numbers: Floats, decisions: Floats) -> Floats:
        return of_offer_given(numbers, decisions)

    def explained(self, predictions: Floats, decisions: Floats) -> Ints:
        """Return the index of the offer to give reasons for: the one that is given, or else the most promising."""
        return np.where(decisions > 0, decisions.astype(np.int64) - 1, predictions.argmax(axis=1))

    @property
    def minor_columns(self) -> tuple[str, ...]:
        return tuple(headers.predicted(f"{self.template.predict[0]}_{offer}") for offer in self.offers)

    def group_columns(self, decisions: Floats) -> Arrays:
        return {f"offer_{offer}": decisions == number for number, offer in enumerate(self.offers, start=1)}

    def mix(self, groups: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({offer: groups[f"offer_{offer}"] for offer in self.offers})

    def totals(self, table: pd.DataFrame) -> dict[str, str]:
        given = {f"To get {offer}": f"{table['offer'].eq(offer).sum():,}" for offer in self.offers}
        return super().totals(table) | given

    def _in_common(self, both: pd.DataFrame) -> str:
        same = both["offer"].eq(both[headers.best("offer")]).sum()
        return f"{super()._in_common(both)}, {same:,} of them with the same offer"

    def picture(self, table: pd.DataFrame, colour: str) -> Picture:
        from core.decisions.pictures.offers import mix

        return mix(table, self.offers, colour)
