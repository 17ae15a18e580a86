"""The `[data]` and `[split]` tables of a study."""

from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, TypeAlias
from zoneinfo import available_timezones

from pydantic import (
    BeforeValidator,
    Field,
    PositiveInt,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from core.errors import Key, OptionError, listing
from core.options import File, Options, one_or_many
from core.tables import Dialect

Columns: TypeAlias = Annotated[tuple[str, ...], BeforeValidator(one_or_many)]
Periods: TypeAlias = tuple[Annotated[int, Field(gt=0, le=1_000_000)], ...]
Period: TypeAlias = Literal["minute", "15min", "30min", "hour", "day", "week", "month"]


class History(Options):
    """The `[data.history]` options: how to read dated rows, and which inputs to build from each item's past.

    Options that are not set, such as the lags, get defaults that suit the data's period.
    """

    horizon: Literal["day", "week"] | None = Field(
        None,
        title="Decided at once",
        description="All the periods of a day or a week are decided together, before it begins.",
    )
    timezone: str | None = Field(
        None,
        title="Time zone",
        description="Where the times are local, such as Europe/Berlin. A day can then have 23 or 25 hours.",
    )
    period: Period | None = Field(None, title="Period", description="The step from one date to the next.")
    stride: PositiveInt | None = Field(
        None,
        le=1_000,
        title="Periods per step",
        description="How many of those make one step: 2 weeks for fortnights, or 3 months for quarters.",
    )
    dates_mark: Literal["start", "end"] | None = Field(
        None, title="A week's date is its", description="start: its first day. end: its last day."
    )
    partial: Literal["skip", "keep"] | None = Field(
        None,
        title="A period that looks unfinished",
        description="skip: such a first or last period is left out. keep: it is whole.",
    )
    lead: PositiveInt = Field(
        1,
        le=1_000,
        title="Periods ahead",
        description="How many periods ahead the decision is made. With a horizon, how many days or weeks.",
    )
    recent: int | None = Field(
        None,
        ge=10,
        le=1_000_000,
        title="Recent periods only",
        description="Train and test on only this many of the last periods, which is quicker. Their inputs still see "
        "the earlier ones. With a horizon, it counts days or weeks. With under two years, the month is no input.",
    )
    lags: Periods | None = Field(
        None,
        max_length=100,
        title="Lags",
        description="Predict from the item's value this many periods before.",
    )
    windows: Periods | None = Field(
        None,
        max_length=100,
        title="Windows",
        description="Predict from the item's mean over this many periods.",
    )
    season: PositiveInt | None = Field(
        None, le=10_000, title="Season", description="After how many periods the pattern repeats: 7 for days."
    )
    scale: Literal["own", "shared"] | None = Field(
        None,
        title="Scale",
        description="own: each item is predicted relative to its recent level and spread, so that small and large "
        "items learn from each other. shared: all items are predicted in the data's own units.",
    )
    country: str | None = Field(
        None,
        title="Public holidays of",
        description="A country's code, perhaps with a region's, such as US or GB-ENG. Its holidays become an input.",
    )
    missing: Literal["zero", "skip"] | None = Field(
        None,
        title="An absent date or item means",
        description="zero: nothing was sold. skip: there was nothing to decide, as on a closed day.",
    )
    repeats: Literal["refuse", "sum", "mean", "count"] = Field(
        "refuse",
        title="Several rows for one date and item",
        description="sum: they are transactions, to be added up. mean: they are readings, to be averaged. "
        "count: each row is one unit, so no column holds the quantity.",
    )
    clean: bool = Field(
        True,
        title="Leave out what is no demand",
        description="Totals of other items, sales that were returned, and long closures. If false, every row counts "
        "as it stands.",
    )

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is None:
            return None
        zones = {zone.casefold(): zone for zone in available_timezones()}
        typed = name.strip().casefold().replace(" ", "_")
        if typed not in zones:
            cities = [zone for zone in sorted(zones) if zone.endswith(f"/{typed.rpartition('/')[2]}")]
            near = cities or get_close_matches(typed, zones, n=1, cutoff=0.75)
            advice = f"Did you mean '{zones[near[0]]}'?" if near else "Give one such as Europe/Berlin or UTC."
            raise OptionError(f"there is no time zone '{name}'. {advice}", code="unknown_name")
        return zones[typed]

    @field_validator("country")
    @classmethod
    def _known_country(cls, name: str | None) -> str | None:
        if name is None:
            return None
        from holidays import list_supported_countries

        countries, (code, _, region) = list_supported_countries(), name.strip().upper().partition("-")
        if code not in countries:
            raise OptionError(
                f"there is no country '{name}'. Give a two-letter code such as US or FR.",
                code="unknown_name",
            )
        regions = {known.upper(): known for known in countries[code]}
        if region and region not in regions:
            raise OptionError(
                f"'{code}' has no region '{region}'. Leave it out, or choose from {listing(regions, 24)}.",
                code="unknown_name",
            )
        return f"{code}-{regions[region]}" if region else code

    @model_validator(mode="after")
    def _check_lags(self) -> Self:
        if self.lags and min(self.lags) < self.lead:
            raise OptionError(
                f"the lag {min(self.lags)} is shorter than ",
                Key("lead", self.lead),
                ", so that target is not yet known when the decision is made",
                code="leak",
            )
        return self


class Data(Dialect):
    features: Annotated[str, File()] = Field(title="Features", description="What is known before deciding.")
    targets: Annotated[str | None, File()] = Field(
        None, title="Targets", description="What turned out to be true, if it is in a file of its own."
    )
    items: Annotated[str | None, File()] = Field(
        None, title="Items", description="A row per item: its name, then constants such as its weight."
    )
    sold_out: Annotated[str | None, File()] = Field(
        None,
        title="Sold out",
        description="The sales that are only a lower bound on demand. A plan's retraining writes this file.",
    )
    instance: Columns = Field(
        (), title="One decision per", description="The columns that name a decision, such as the date."
    )
    item: Columns = Field((), title="Item", description="The columns that name an item, such as the product.")
    layout: str | None = Field(
        None,
        title="Layout",
        description="wide: a row per decision. long: a row per item of a decision. list: one pool of rows.",
    )
    cohort_size: PositiveInt | None = Field(
        None, title="Rows per list", description="Shuffle the rows into lists of about this size."
    )
    population: PositiveInt | None = Field(
        None, title="Limits are per", description="The number of rows that a list's limit is meant for."
    )
    inputs: Columns | None = Field(None, title="Inputs", description="The columns to predict from.")
    past_inputs: Columns = Field(
        (),
        title="Known only afterwards",
        description="In a history: columns of numbers of which only the earlier values are inputs.",
    )
    exclude: Columns = Field((), title="Not inputs", description="Columns to leave out of the inputs.")
    history: History | None = Field(
        None, title="History", description="Build inputs from the past values of what is predicted."
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.inputs is not None and self.exclude:
            raise OptionError(
                "give ", Key("inputs"), " or ", Key("exclude"), ", not both", code="conflicting_options"
            )
        if self.past_inputs and self.history is None:
            raise OptionError(Key("past_inputs"), " needs ", Key("history"), code="missing_option")
        for key in ("inputs", "exclude"):
            if both := [name for name in getattr(self, key) or () if name in self.past_inputs]:
                raise OptionError(
                    f"{listing(both)} is under both ",
                    Key(key),
                    " and ",
                    Key("past_inputs"),
                    code="conflicting_options",
                )
        if self.layout is not None and (self.layout == "list") != (self.cohort_size is not None):
            raise OptionError(
                Key("cohort_size"), " and ", Key("layout", "list"), " go together", code="conflicting_options"
            )
        if self.cohort_size is None and self.population is not None:
            raise OptionError(Key("population"), " needs ", Key("cohort_size"), code="missing_option")
        if self.cohort_size is not None and (self.instance or self.history):
            raise OptionError(
                Key("cohort_size"),
                " makes the decisions, so it cannot go with ",
                Key("instance" if self.instance else "history"),
                code="conflicting_options",
            )
        if self.history and (len(self.instance) > 2 or not (self.instance or self.item)):
            raise OptionError(
                Key("history"),
                " needs ",
                Key("instance"),
                " to be one column, the date, or two, the date and the time. If each date has its own column, set ",
                Key("item"),
                " alone",
                code="missing_option",
            )
        return self


class Split(Options):
    kind: Literal["random", "ordered", "column", "folds"] | None = Field(
        None,
        title="Split",
        description="How decisions are set aside for testing. Dates are kept in order, others are shuffled.",
    )
    column: str | None = Field(None, title="Part column", description="Holds train, validation or test.")
    fractions: tuple[Annotated[float, Field(ge=0, le=1)], ...] = Field(
        (0.8, 0.1, 0.1),
        title="Shares",
        description="The shares to learn from (training), to choose on (validation) and to test on.",
    )
    folds: int = Field(
        5,
        ge=2,
        le=50,
        title="Folds",
        description="Into how many parts the data is cut, to test on each in turn.",
    )
    group: str | None = Field(
        None, title="Keep together", description="Rows that share this column's value stay in one part."
    )
    seed: int = Field(0, ge=0, lt=2**32, title="Split seed", description="Fixes the shuffle.")

    @model_validator(mode="before")
    @classmethod
    def _folds_imply_their_kind(cls, given: Any) -> Any:
        if isinstance(given, dict) and "folds" in given and not (given.get("kind") or given.get("column")):
            return given | {"kind": "folds"}
        return given

    @model_serializer(mode="wrap")
    def _write(self, plainly: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Serialise the split, leaving out `folds` unless its kind is stated.

        Read back, the default number of folds would settle a kind that is still open.
        """
        return {key: value for key, value in plainly(self).items() if self.kind or key != "folds"}

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if len(self.fractions) != 3 or abs(sum(self.fractions) - 1) > 1e-6:
            raise OptionError(Key("fractions"), " must be three numbers that add up to 1")
        if self.kind is not None and (self.kind == "column") != (self.column is not None):
            raise OptionError(
                Key("column"), " and ", Key("kind", "column"), " go together", code="conflicting_options"
            )
        return self
