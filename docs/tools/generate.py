"""Fills the manual's generated blocks from the code. `make docs` runs this.

A block lies between `<!-- generated: KIND ARGUMENTS -->` and `<!-- end -->`. KIND is a key of BLOCKS.
"""

import json
import re
from collections import Counter
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, get_args, get_origin

import typer

from app.commands.registry import cli
from app.tables.papers import AT_LIMIT_NOTE, side_by_side
from core.examples.registry import EXAMPLES
from core.methods.loop import GradientMethod, ValuedMethod
from core.methods.method import Method
from core.methods.registry import METHODS
from core.options import Options, Range, limits
from core.papers.figures import measured_cells
from core.papers.registry import PAPERS
from core.predictors.registry import PREDICTORS
from core.problems.binding import Parameter
from core.problems.registry import TEMPLATES

ROOT = Path(__file__).resolve().parents[2]
SIDE_CONSTRAINTS = ("eligible", "least", "most", "groups", "group_limits")
BLOCK = re.compile(r"<!-- generated: ([^>]+) -->\n.*?<!-- end -->", re.DOTALL)


def pages():
    return [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def built_in(registry):
    """Installed plug-ins do not belong in the manual."""
    return {name: registry[name] for name, place in registry.places.items() if place.startswith("core.")}


def table(rows):
    """Dicts as a Markdown table, without the columns that are empty in every row."""
    columns = [column for column in (rows[0] if rows else ()) if any(row[column] for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row[column] for column in columns] for row in rows)]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines if line)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def paragraphs(*parts):
    return "\n\n".join(filter(None, parts))


def default(field):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, Options):
        value = value.name
    return "" if value in (None, "", (), {}) else f"`{json.dumps(value)}`"


def choices(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for member in get_args(annotation) for choice in choices(member)]


def option_rows(options):
    """A row for each field that describes itself. The other fields are tables with their own section."""
    ranges, parameters, rows = options.marked(Range), options.marked(Parameter), []
    for key, field in options.model_fields.items():
        meaning = [field.title and f"**{field.title}.**", field.description]
        if not any(meaning):
            continue
        values = choices(field.annotation)
        if not all(f"{value}:" in (field.description or "") for value in values):
            meaning.append(f"The choices are {', '.join(f'`{value}`' for value in values)}.")
        if key in parameters and parameters[key].predictable:
            meaning.append("It can be predicted.")
        if key in ranges:
            meaning.append(f"It is tuned from {ranges[key].low:g} to {ranges[key].high:g}.")
        rows.append(
            {"Key": f"`{key}`", "Default": default(field), "Meaning": " ".join(filter(None, meaning))}
        )
    return rows


def options(place, documented=None):
    """The options of the class at `module:Class`, except those that it inherits unchanged from `documented`."""
    inherited = option_rows(resolve_name(documented)) if documented else []
    return table([row for row in option_rows(resolve_name(place)) if row not in inherited])


def side_constraint_rows():
    return [row for row in option_rows(TEMPLATES["top_k"]) if row["Key"].strip("`") in SIDE_CONSTRAINTS]


def side_constraints():
    return table(side_constraint_rows())


def template(name):
    entry, common = TEMPLATES[name], side_constraint_rows()
    rows = option_rows(entry)
    keys = ", ".join(row["Key"] for row in rows if row in common)
    shared = keys and f"It takes these [side constraints](#side-constraints): {keys}."
    own = table([row for row in rows if row not in common])
    return paragraphs(f"### {name}", f"**{entry.title}.** {entry.summary}", own, shared)


def method(name):
    entry = METHODS[name]
    documented = {kind: f"[`{key}`](#{anchor(key)})" for key, kind in built_in(METHODS).items()}
    documented |= {GradientMethod: "[the training loop](#the-training-loop)", Method: ""}
    parent = next(base for base in entry.__mro__[1:] if base in documented)
    shared = documented[parent] and f"It also takes the options of {documented[parent]}."
    own = [row for row in option_rows(entry) if row not in option_rows(parent)]
    return paragraphs(f"### {name}", f"**{entry.title}.** {entry.summary}", table(own), shared)


def predictors():
    sections = (
        paragraphs(f"### {name}", entry.summary, table(option_rows(entry)))
        for name, entry in built_in(PREDICTORS).items()
    )
    return paragraphs(*sections)


def anchor(name):
    return re.sub(r"[^\w-]", "", name)


def index(registry):
    entries = built_in(resolve_name(registry)).items()
    return table([{"Name": f"[`{name}`](#{anchor(name)})", "In the form": e.title} for name, e in entries])


def losses():
    """Which methods are torch losses, and what value each returns."""
    kinds = [kind for kind in built_in(METHODS).values() if kind.approach == "decision-focused"]
    groups = {
        "Returns its loss": [],
        "Returns the regret": [],
        "Needs all the data first, so use `run_study`": [],
    }
    for kind in kinds:
        is_loss = issubclass(kind, GradientMethod) and kind().batchwise
        group = list(groups.values())[2 if not is_loss else 0 if issubclass(kind, ValuedMethod) else 1]
        group.append(f"[`{kind.name}`](methods.md#{anchor(kind.name)})")
    return table([{"As a torch loss": kind, "Methods": ", ".join(names)} for kind, names in groups.items()])


def examples():
    return table([{"Name": f"`{name}`", "About": one.title} for name, one in built_in(EXAMPLES).items()])


def commands():
    """A section per command, and then the options that three or more of them share."""
    every = typer.main.get_command(cli).commands
    uses = Counter(one.opts[0] for command in every.values() for one in command.params)
    sections, shared = [], {}
    for name, command in every.items():
        usage, own = [f"dflboard {name}"], []
        for one in command.params:
            if one.param_type_name == "argument":
                written = one.metavar
            else:
                value = one.metavar or "|".join(choices(one.type_descriptor.annotation))
                written = f"{one.opts[0]} {value}".strip()
            row = {
                "Argument": f"`{written}`",
                "Variable": f"`{one.envvar}`" if one.envvar else "",
                "Default": f"`{one.default}`" if one.default else "",
                "Meaning": one.help or "",
            }
            if one.param_type_name == "option" and uses[one.opts[0]] >= 3:
                shared[written] = row
            else:
                own.append(row)
            usage.append(written if one.required else f"[{written}]")
        sections += [f"### {name}", command.help, f"`{' '.join(usage)}`", table(own)]
    return paragraphs(*sections, "### Shared options", table(list(shared.values())))


def size_limits():
    every = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    return table(
        [{"Variable": f"`{one.variable}`", "Default": f"{one.default:,} {one.unit}"} for one in every]
    )


def paper_tables(name):
    paper, sections = PAPERS[name], []
    cells = measured_cells(paper.figures)
    for one in paper.tables:
        stopped = any(cell.unproven for cell in cells if cell.table == one.name)
        rows = side_by_side(one, cells).to_dict("records")
        sections += [f"### {one.title}", one.caption, table(rows), AT_LIMIT_NOTE if stopped else ""]
    return paragraphs(*sections)


def paper_notes(name):
    return "\n".join(f"- {note}" for note in PAPERS[name].notes)


def source(path):
    return f"```python\n{(ROOT / path).read_text(encoding='utf-8')}```"


BLOCKS = {
    block.__name__: block
    for block in (
        *(options, template, side_constraints, method, predictors, index, losses, examples),
        *(commands, size_limits, paper_tables, paper_notes, source),
    )
}
REGISTRIES = {"template": TEMPLATES, "method": METHODS}


def regenerated(page):
    """The page's text with every block filled. `other KIND` stands for all the entries that have no own block."""
    headers = BLOCK.findall(page)

    def fill(match):
        kind, *arguments = match[1].split()
        if kind == "other":
            (kind,) = arguments
            names = [name for name in built_in(REGISTRIES[kind]) if f"{kind} {name}" not in headers]
            body = paragraphs(*map(BLOCKS[kind], names))
        else:
            body = BLOCKS[kind](*arguments)
        return paragraphs(f"<!-- generated: {match[1]} -->", body, "<!-- end -->")

    return BLOCK.sub(fill, page)


if __name__ == "__main__":
    for path in pages():
        path.write_text(regenerated(path.read_text(encoding="utf-8")), encoding="utf-8")
