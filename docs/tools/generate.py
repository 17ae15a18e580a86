"""Fills the manual's generated blocks from the code. `make docs` runs this.

A block lies between `<!-- generated: KIND ARGUMENTS -->` and `<!-- end -->`. KIND is a key of BLOCKS.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, get_args, get_origin

import typer

from app.commands.registry import cli
from app.tables.papers import side_by_side
from core.board.board import Board
from core.board.tables import NOT_APPLICABLE, ratio_cell_text
from core.error_codes import Code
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
from core.suites import standard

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


@dataclass(frozen=True)
class Option:
    """One line in a list of options. `default` is written as in a study file, and is empty if there is none."""

    key: str
    meaning: str
    default: str = ""
    required: bool = False

    def __str__(self):
        note = " (required)" if self.required else self.default and f" (default `{self.default}`)"
        return f"- `{self.key}`{note}: {self.meaning}"

    def without_default(self):
        return replace(self, default="")


def listed(options):
    return "\n".join(map(str, options))


def keys(names):
    return ", ".join(f"`{name}`" for name in names)


def default(field):
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    if isinstance(value, Options):
        value = value.name
    return "" if value in (None, "", (), {}) else json.dumps(value)


def choices(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for member in get_args(annotation) for choice in choices(member)]


def options_of(kind):
    """An option for each field that describes itself. The other fields are tables with their own section."""
    ranges, found = kind.marked(Range), []
    for key, field in kind.model_fields.items():
        repeats_key = field.description and (field.title or "").lower() == key.replace("_", " ")
        meaning = [field.title and not repeats_key and f"**{field.title}.**", field.description]
        if not any(meaning):
            continue
        values = choices(field.annotation)
        if not all(f"{value}:" in (field.description or "") for value in values):
            meaning.append(f"Choices: {keys(values)}.")
        if key in ranges:
            meaning.append(f"Tuned from {ranges[key].low:g} to {ranges[key].high:g}.")
        found.append(Option(key, " ".join(filter(None, meaning)), default(field), field.is_required()))
    return found


def own_options(kind, parent):
    inherited = options_of(parent)
    return [option for option in options_of(kind) if option not in inherited]


def options(place, documented="core.options:Options"):
    """The options of the class at `module:Class`, except those that it inherits unchanged from `documented`."""
    return listed(own_options(resolve_name(place), resolve_name(documented)))


def side_constraint_options():
    return [option for option in options_of(TEMPLATES["top_k"]) if option.key in SIDE_CONSTRAINTS]


def side_constraints():
    return listed(side_constraint_options())


def template(name):
    entry, common = TEMPLATES[name], side_constraint_options()
    every = [option for option in options_of(entry) if option.key != "predict"]
    usual = entry.model_fields["predict"].default
    further = [key for key, mark in entry.marked(Parameter).items() if mark.predictable and key not in usual]
    predicts = f"It predicts {keys(usual)}" + (
        f", and can also predict {' and '.join(f'`{key}`' for key in further)}." if further else "."
    )
    shared = keys(option.key for option in every if option in common)
    return paragraphs(
        f"### {name}",
        f"**{entry.title}.** {entry.summary} {predicts}",
        listed(option for option in every if option not in common),
        shared and f"[Side constraints](#side-constraints): {shared}.",
    )


def parent_of(kind):
    """The nearest class above a method whose options the manual lists."""
    documented = {*built_in(METHODS).values(), GradientMethod, Method}
    return next(base for base in kind.__mro__[1:] if base in documented)


def shared_method_options():
    """The options that several methods add to the training loop's, each with a default of its own."""
    kinds = [kind for kind in built_in(METHODS).values() if issubclass(kind, GradientMethod)]
    uses = Counter(one.without_default() for kind in kinds for one in own_options(kind, parent_of(kind)))
    return [one for one in uses if uses[one] > 1 and one.key not in GradientMethod.model_fields]


def shared_options():
    return listed(shared_method_options())


def method(name):
    """A method's section. Of the options that are described elsewhere, it gives only the defaults."""
    entry = METHODS[name]
    parent = parent_of(entry)
    described = [option.without_default() for option in options_of(parent)]
    if issubclass(entry, GradientMethod):
        described += shared_method_options()
    own = own_options(entry, parent)
    defaults = [option for option in own if option.default and option.without_default() in described]
    closing = [
        defaults and f"Defaults: {keys(f'{option.key} = {option.default}' for option in defaults)}.",
        parent is not GradientMethod
        and parent.model_fields.keys() > Method.model_fields.keys()
        and f"It also takes the options of `{parent.name}`.",
    ]
    return paragraphs(
        f"### {name}",
        f"**{entry.title}.** {entry.summary}",
        listed(option for option in own if option not in defaults),
        " ".join(filter(None, closing)),
    )


def predictors():
    sections = (
        paragraphs(f"### {name}", entry.summary, listed(options_of(entry)))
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
        group.append(kind.name)
    return "\n".join(f"- {kind}: {keys(names)}." for kind, names in groups.items())


def command_option(parameter):
    if parameter.param_type_name == "argument":
        written = parameter.metavar
    else:
        value = parameter.metavar or "|".join(choices(parameter.type_descriptor.annotation))
        written = f"{parameter.opts[0]} {value}".strip()
    variable = f" Or set `{parameter.envvar}`." if parameter.envvar else ""
    return Option(written, f"{parameter.help or ''}{variable}", str(parameter.default or ""))


def usage(argument):
    return argument.metavar if argument.required else f"[{argument.metavar.strip('[]')}]"


def arguments_of(command):
    return [one for one in command.params if one.param_type_name == "argument"]


def commands():
    """A section per command, and then the arguments that several of them share, and the options that three do."""
    every = typer.main.get_command(cli).commands
    flags = [one for command in every.values() for one in command.params if one.param_type_name == "option"]
    uses = Counter(one.opts[0] for one in flags)
    shared = {one.opts[0]: command_option(one) for one in flags if uses[one.opts[0]] >= 3}
    described = Counter(command_option(one) for command in every.values() for one in arguments_of(command))
    common = [one for one in described if described[one] > 1]
    sections = []
    for name, command in every.items():
        arguments = map(usage, arguments_of(command))
        own = [command_option(one) for one in command.params if one.opts[0] not in shared]
        names = [one.opts[0] for one in command.params]
        also = keys(flag for flag in names if flag in shared and uses[flag] < len(every))
        sections += [
            f"### {name}",
            f"`{' '.join(['dflboard', name, *arguments])}`",
            command.help,
            listed(one for one in own if one not in common),
            also and f"Shared options: {also}.",
        ]
    return paragraphs(*sections, "### Shared options", listed([*common, *shared.values()]))


def error_codes():
    return f"{keys(get_args(Code))}."


def size_limits():
    every = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    return listed(Option(one.variable, f"{one.default:,} {one.unit}") for one in every)


def lodl_table():
    """The talk's main table, without the two rows that hold by definition."""
    paper = PAPERS["lodl"]
    cells = [cell for cell in measured_cells(paper.figures) if cell.label not in ("random", "optimal")]
    return table(side_by_side(paper.tables[0], cells).to_dict("records"))


def sfge_table():
    """The relative regrets of the paper's Tables 1 to 4, as one table."""
    paper = PAPERS["sfge"]
    names = [one.name for one in paper.tables[:4]]
    labels = {"pfl": "Baseline", "mle": "Baseline", "sfge": "SFGE"}
    cells = [
        replace(cell, table=names[0], label=labels[cell.label])
        for cell in measured_cells(paper.figures)
        if cell.table in names and cell.label in labels and cell.metric == "relative_regret"
    ]
    return table(side_by_side(replace(paper.tables[0], across="method"), cells).to_dict("records"))


def generator_settings():
    defaults = {name: example.settings().model_dump() for name, example in built_in(EXAMPLES).items()}
    rows = [
        (name, keys(f"{key} = {value}" for key, value in own.items()))
        for name, own in defaults.items()
        if own
    ]
    return table([{"Example": f"`{name}`", "Settings and their defaults": own} for name, own in rows])


def standard_table():
    """The standard suite's shipped results, with a row for each method."""
    board = Board.of(standard.shipped())
    return table(
        [
            {"Method": f"`{one.label}`", "Mean rank": f"{one.mean_rank:.1f}"}
            | {
                row.title: ratio_cell_text(row.cells[one.label]).replace(NOT_APPLICABLE, "")
                for row in board.rows
            }
            for one in board.ranking
        ]
    )


def source(path):
    return f"```python\n{(ROOT / path).read_text(encoding='utf-8')}```"


BLOCKS = {
    block.__name__: block
    for block in (
        *(options, template, side_constraints, method, shared_options, predictors, index, losses),
        *(commands, error_codes, size_limits, lodl_table, sfge_table, source),
        *(generator_settings, standard_table),
    )
}
REGISTRIES = {"template": TEMPLATES, "method": METHODS}


def regenerated(page):
    """The page's text with every block filled. `other KIND` stands for all the entries that have no own block."""
    headers = [header for path in pages() for header in BLOCK.findall(path.read_text(encoding="utf-8"))]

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
