"""What the names of columns and files suggest."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

INSTANCES = ("instance", "date", "day", "week", "period", "round", "batch", "cohort", "scenario")
PERSONS = ("person", "patient", "customer", "participant", "beneficiary", "member", "client", "mother")
# In a dated list, these name people or cases only if none of them comes back.
NEWCOMERS = (*PERSONS, "lead", "prospect", "applicant", "candidate", "donor", "student", "user", "account")
PEOPLE = (*PERSONS, "name", "id")
IDS = ("id", "number", "no", "nr", "mrn")
PHONES = ("phone", "telephone", "tel", "mobile")
ITEMS = ("item", "product", "sku", "store", "slot", "edge", "site", "stock", "option", *PEOPLE)
TREATMENTS = (
    *("treatment", "treated", "called", "contacted", "arm", "mailed", "emailed", "texted", "reminded"),
    *("phoned", "telephoned", "rang", "visited", "messaged"),
)
ACTS = ("call", "intervention", "contact", "visit")
ARMS = ("arm", "treatment", "offer", "intervention", "variant")
OUTCOMES = (
    "outcome",
    "engaged",
    "retained",
    "attended",
    "response",
    "converted",
    "stayed",
    "listened",
    "adherent",
)
HARMS = (
    "dropped",
    "dropout",
    "churn",
    "churned",
    "died",
    "death",
    "readmitted",
    "defaulted",
    "relapsed",
    "missed",
)
CONTACTS = ("call", "visit", "contact", "per", "of")  # ignored, so that "cost per call" counts as "cost"
COUNTS = ("demand", "quantity", "qty", "units", "sold")  # not "sales", which is as often money
REVENUE = ("total", "revenue", "sales", "turnover", "amount", "profit")
MONEY = ("net", "gross", "price", "value", "eur", "usd", "gbp")
TARGETS = ("target", "actual", "true", "y")
FUTURE = "next"


def words(name: str) -> list[str]:
    return [word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", name.casefold())]


def hinted(names: Iterable[str], hints: Sequence[str]) -> list[str]:
    """Return the names that contain a word in `hints`, ignoring case and a plural s.

    Names with the fewest words come first, and then those with the earliest hint.
    """
    stems = [hint.casefold().removesuffix("s") for hint in hints]
    ranks = {name: [stems.index(word) for word in words(name) if word in stems] for name in names}
    return sorted(filter(ranks.get, ranks), key=lambda name: (len(words(name)), min(ranks[name])))


def treatments(names: Sequence[str]) -> list[str]:
    """Return the names of a treatment, such as "called" and "call made", but not "call result" or "cost per call"."""
    acts = [
        name for name in hinted(names, ACTS) if set(words(name)) <= {*ACTS, "made", "given", "type", "phone"}
    ]
    return [*hinted(names, TREATMENTS), *acts]


def siblings(columns: Sequence[str], first: str) -> list[str]:
    """Return the columns with the same first word as `first`, such as weight_1 and weight_2, in their given order."""
    return [column for column in columns if words(column)[:1] == words(first)[:1]]


def numbered(columns: Sequence[str], one: str) -> list[str]:
    """Return the columns whose names equal `one` apart from their digits, `one` included."""
    return [column for column in columns if re.sub(r"\d+", "0", column) == re.sub(r"\d+", "0", one)]


def named_after(columns: Sequence[str], names: Iterable[str]) -> list[str]:
    """The columns that have one of these names, whatever their case and punctuation."""
    known = set(map(_letters, names))
    return [column for column in columns if _letters(column) in known]


def misspelt(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    """Return the columns that look like a misspelling of one of the `names` that no column has.

    Their digits must agree, so x_12 is no misspelling of x_13.
    """
    lacking = set(map(_letters, names)) - set(map(_letters, columns))
    by_digits = defaultdict(list)
    for name in lacking:
        by_digits[_digits(name)].append(name)
    others = set(columns) - set(named_after(columns, names))
    return [
        column
        for column in columns
        if column in others and get_close_matches(_letters(column), by_digits[_digits(column)], cutoff=0.8)
    ]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


def _digits(name: str) -> str:
    return "".join(filter(str.isdigit, name))


def is_phone(column: str) -> bool:
    """Tell whether a header means a phone number, as "Mobile" does and "Phone calls" does not."""
    return bool(hinted([column], PHONES)) and set(words(column)) <= {*PHONES, *IDS, *PERSONS, "home", "work"}


def is_id(column: str) -> bool:
    """Tell whether a header means an id, such as "Patient ID" or "Record no"."""
    return any(word in IDS for word in words(column)[-1:]) and not hinted([column], (*PHONES, "contact"))


def is_future(column: str) -> bool:
    return words(column)[:1] == [FUTURE]


def is_price(column: str) -> bool:
    """Tell whether a header means money, such as "Unit price (EUR)" or "Total"."""
    return bool(hinted([column], ("price",))) or is_revenue(column)


def is_revenue(column: str) -> bool:
    """Tell whether a header means revenue, as "Net sales (EUR)" does and "Sales promotion" does not."""
    return bool(hinted([column], REVENUE)) and set(words(column)) <= set(words(" ".join(REVENUE + MONEY)))
