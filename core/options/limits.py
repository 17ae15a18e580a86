"""The limits on sizes. The host changes each with the environment variable DFLBOARD_MAX_<NAME>."""

import os
from dataclasses import dataclass

from core.errors import InputError, OptionError


@dataclass(frozen=True)
class Limit:
    """An upper limit on some size, which an environment variable can change."""

    name: str
    default: int
    unit: str

    @property
    def variable(self) -> str:
        return f"DFLBOARD_MAX_{self.name}"

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable, "").strip()
        if not text:
            return self.default
        if not text.isdecimal() or int(text) == 0:
            raise InputError(
                f"{self.variable} is '{text}', but it must be a whole number above 0.", code="bad_option"
            )
        return int(text)

    def refusal(self, what: str) -> str:
        """Word the message that `what` is past this limit."""
        return (
            f"{what} is past the limit of {self.value:,} {self.unit}. "
            f"Whoever hosts dflboard can raise it with {self.variable}."
        )

    def check(self, amount: float, what: str) -> None:
        """Refuse an amount past the limit. `what` is the sentence's subject, such as a file's name."""
        if amount > self.value:
            raise InputError(self.refusal(what), code="past_limit")

    def validate(self, count: int) -> int:
        """Return an option's value unchanged, or refuse it if it is past the limit. Pydantic calls this."""
        if count > self.value:
            raise OptionError(self.refusal(f"{count:,}"), code="past_limit")
        return count


UPLOAD_MB = Limit("UPLOAD_MB", 1_000, "MB per file")
UNPACKED_MB = Limit("UNPACKED_MB", 2_000, "MB unpacked")
ROWS = Limit("ROWS", 25_000_000, "rows")
COLUMNS = Limit("COLUMNS", 5_000, "columns")
CATEGORIES = Limit("CATEGORIES", 5_000, "categories per column")
SCENARIOS = Limit("SCENARIOS", 2_000, "scenarios")
SAMPLES = Limit("SAMPLES", 50_000, "samples per instance")
TOUR_NODES = Limit("TOUR_NODES", 60, "nodes")
SOLVER_FREE = Limit("SOLVER_FREE", 1_000, "variables for cave and lava")
NEIGHBOUR_ROWS = Limit("NEIGHBOUR_ROWS", 50_000, "training rows for neighbours")
QUEUED_RUNS = Limit("QUEUED_RUNS", 5_000, "queued runs")
RUN_SECONDS = Limit("RUN_SECONDS", 6 * 3_600, "seconds per run")
