"""A paper that takes moments, and a way to install it as a package would."""

from functools import partial

from core.examples import cubic
from core.papers.paper import Cell, Experiment, Paper, Table


def experiments(quick):
    return [
        Experiment(
            "cubic",
            {"name": f"Tiny {quick} {seed}", "seeds": 1 if quick else 12, **cubic.TABLES, "methods": ["pfl"]},
            partial(cubic.generate, seed, (40, 10, 20)),
            seconds=60,
        )
        for seed in range(3)
    ]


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
    experiments=experiments,
    cells=cells,
    findings=lambda cells: [f"{cell.label} ran {cell.runs} times." for cell in cells if cell.runs],
)


def install(folder):
    """With `folder` on the path, the registry of papers finds this one."""
    package = folder / "tiny-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: tiny\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[dflboard.papers]\ntiny = {__name__}:PAPER\n")
