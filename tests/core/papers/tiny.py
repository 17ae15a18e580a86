"""A paper that takes moments, and a way to install it as a package would."""

from core.papers.paper import Cell, Paper, Table
from core.suites.schema import parse_suite


def suite(quick):
    problems = [{"example": "cubic", "set": {"train": 20, "test": 20}, "draws": 3}]
    return parse_suite(
        {"name": "Tiny", "seeds": 1 if quick else 12, "methods": ["pfl"], "problems": problems}
    )


def cells(records):
    return [
        Cell("1", "cubic", label, "decision_quality", published=published).filled(records)
        for label, published in (("pfl", -0.953), ("dfl", 0.828))
    ]


PAPER = Paper(
    name="tiny",
    title="A tiny paper",
    citation="Made up for the tests.",
    notes=("The data is smaller.",),
    reduced="One seed.",
    tables=(Table("1", "The only table"),),
    suite=suite,
    seconds=(180, 180),
    cells=cells,
    findings=lambda cells: [f"{cell.label} ran {cell.runs} times." for cell in cells if cell.runs],
)


def install(folder):
    """With `folder` on the path, the registry of papers finds this one."""
    package = folder / "tiny-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: tiny\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[dflboard.papers]\ntiny = {__name__}:PAPER\n")
