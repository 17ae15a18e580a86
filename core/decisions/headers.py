"""The headers of the columns that are named after something else, such as a parameter."""

RANGE = ("forecast", "forecast_low", "forecast_high")  # whatever is predicted


def predicted(parameter: str) -> str:
    return f"predicted_{parameter}"


def true(parameter: str) -> str:
    return f"true_{parameter}"


def outcome(parameter: str) -> str:
    return f"outcome_{parameter}"


def best(column: str) -> str:
    """The header of the same column for the best decision in hindsight."""
    return f"best_{column}"
