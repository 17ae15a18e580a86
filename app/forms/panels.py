"""The layout of the New study form: what must be answered is *in front*, and the rest in one collapsed *fold*."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.forms.wording import FOLD, NEEDED, Controls
from app.text import plain
from core.errors import InputError, Place


@dataclass(frozen=True)
class Panels:
    """The containers that make up the form, in the order in which they are read. They can be filled in any order."""

    understood: DeltaGenerator  # the sentence that says what the study will do
    values: DeltaGenerator  # a grid of the kind of decision, the outcome and the numbers that it needs
    questions: DeltaGenerator  # as wide as the page: what no file can show
    launch: DeltaGenerator
    # The tabs behind the fold:
    rules: DeltaGenerator
    ways: DeltaGenerator  # a grid: whether each of the `values` is a number, a column or a trial
    rows: DeltaGenerator
    methods: DeltaGenerator
    testing: DeltaGenerator
    controls: dict[Place, DeltaGenerator] = field(default_factory=dict)  # those in front, by their option

    @classmethod
    def draw(cls) -> Self:
        with st.container(border=True, key="decision", gap="xsmall"):
            understood = st.container(key="understood")
            values = st.grid(4, min_column_width=220, gap=("xsmall", "small"))
            questions = st.container(gap="xsmall")
        launch = st.container()
        rules, rows, methods, testing = st.expander(FOLD).tabs(
            ["Values and rules", "Rows and inputs", "Methods", "Testing"]
        )
        ways = rules.grid(4, min_column_width=220)
        return cls(understood, values, questions, launch, rules, ways, rows, methods, testing)

    def control(self, *at: str, wide: bool = False) -> DeltaGenerator:
        """Add and return a container in the form's visible part, for one option's widget and the notes under it.

        The option is named by its path of keys in the study file.
        """
        self.controls[at] = (self.questions if wide else self.values).container(gap=None)
        return self.controls[at]

    def point_out(self, faults: Iterable[InputError], wording: Controls) -> list[InputError]:
        """Show each error under the control that it concerns. Return the errors whose control is not visible."""
        others = []
        for fault in faults:
            places = [at for at in self.controls if fault.at[: len(at)] == at]
            if not places:
                others.append(fault)
                continue
            control, cause = self.controls[max(places, key=len)], wording.cause(fault)
            is_blank = cause == "This is required."
            control.caption(NEEDED if is_blank else f":red[{plain(cause)}]")
        return others
