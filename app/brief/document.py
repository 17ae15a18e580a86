"""The Brief as HTML: the same on the page, and in a file that needs nothing else."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import altair as alt
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from app.brief import wording
from app.brief.evidence import Evidence
from app.tables.setup import field_title, setting_title
from app.theme import DARK
from core.charts.budget import achieved_against_limit
from core.charts.logs import outcomes_ahead
from core.charts.style import specification, to_svg
from core.decisions.kinds.kind import Kind
from core.decisions.kinds.registry import kind_of
from core.evaluation.formats import percent
from core.evaluation.headline import headline
from core.evaluation.scale import Scale
from core.problems.template import Template
from core.study.schema import Wording
from db.studies import StoredStudy

SHOWN_GROUPS = 8  # more would not print on one page
_TEMPLATES = Environment(loader=PackageLoader("app.brief"), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.filters["percent"] = lambda share: percent(share, 0)
# An image does not inherit the page's text colour, but it can ask for its mode. Streamlit would drop an inline SVG.
_CHART_STYLE = (
    f"<style>@media (prefers-color-scheme: dark) {{ svg {{ color: {DARK['textColor']} }} }}</style>"
)


def brief_html(stored: StoredStudy, setting: Mapping[str, Any], evidence: Evidence, units: Wording) -> str:
    problem, scale = stored.study.problem.changed(setting), Scale.of(stored.study, stored.summary, units)
    date = f"{stored.created.day} {stored.created:%B %Y}"
    advised = f"Advises run {evidence.choice.run} of study {stored.id}"
    return _TEMPLATES.get_template("brief.html").render(
        name=stored.study.name,
        dateline=" · ".join(filter(None, [date, setting_title(stored.study, setting), advised])),
        decision=wording.what_is_decided(stored, problem),
        compared=wording.what_is_compared(evidence),
        headline=headline(evidence.verdict, evidence.names, scale),
        unfinished=evidence.unfinished,
        share=wording.share_of_baseline(stored, evidence, scale),
        scope=scale.scope,
        chart=_chart(stored, problem, evidence, scale),
        outlook=evidence.outlook,
        outlook_chart=_outlook_chart(stored, evidence),
        period=stored.summary.period,
        groups=_groups(evidence),
        mix=_mix(kind_of(stored.study.problem), evidence),
        figures=list(wording.side_by_side(stored, evidence, scale)) if evidence.comparison.outcome else [],
        ours=evidence.ours,
        theirs=evidence.theirs,
        quotas=wording.quota_sentence(evidence, scale),
        limits=list(wording.limits_of_evidence(stored, evidence, scale)),
    )


def brief_file(name: str, html: str) -> str:
    return _TEMPLATES.get_template("file.html").render(name=name, brief=html)


def _chart(stored: StoredStudy, problem: Template, evidence: Evidence, scale: Scale) -> str | None:
    if (curve := evidence.by_limit) is None:
        return None
    population = stored.study.data.population
    per = f"for every {population:,} to choose from" if population else "per decision"
    today, title = getattr(problem, str(problem.limit)), f"{field_title(problem, str(problem.limit))}, {per}"
    drawing = achieved_against_limit(curve, scale, today, "today", title, (evidence.ours, evidence.theirs))
    return _image(drawing)


def _outlook_chart(stored: StoredStudy, evidence: Evidence) -> str | None:
    if (outlook := evidence.outlook) is None:
        return None
    names = {"ours": evidence.ours, "theirs": evidence.theirs, "none": "Contacting nobody"}
    title = f"{'Share with' if outlook.is_share else 'Mean'} “{outlook.outcome}”"
    return _image(
        outcomes_ahead(outlook.outcomes, names, title, str(stored.summary.period), outlook.is_share)
    )


def _image(drawing: alt.Chart | alt.LayerChart) -> str:
    drawing = drawing.properties(width=420, height=150)
    svg = to_svg(specification(drawing), "transparent").removesuffix("</svg>") + f"{_CHART_STYLE}</svg>"
    return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()


def _groups(evidence: Evidence) -> list[dict[str, Any]]:
    if evidence.groups is None or evidence.baseline_groups is None:
        return []
    shares = evidence.groups.assign(before=evidence.baseline_groups["served"])
    if len(shares) > SHOWN_GROUPS:
        shares = shares.sort_values("quota", key=pd.isna, kind="stable")
        rest = shares[SHOWN_GROUPS - 1 :][["population", "served", "before"]].sum().to_dict()
        shares = pd.concat([shares[: SHOWN_GROUPS - 1], pd.DataFrame([rest | {"group": "All others"}])])
    return shares.fillna({"quota": 0}).to_dict("records")


def _mix(kind: Kind, evidence: Evidence) -> pd.DataFrame | None:
    """Return the share of people who get each offer, with a column per offer. None without offers or groups.

    It has a row for each of the first `SHOWN_GROUPS` groups, and one for everyone under each of the two methods.
    """
    ours, theirs = evidence.groups, evidence.baseline_groups
    if ours is None or theirs is None or kind.mix(ours).empty:
        return None
    overall = {
        f"Everyone, with “{name}”": shares["population"] @ kind.mix(shares)
        for name, shares in ((evidence.ours, ours), (evidence.theirs, theirs))
    }
    return pd.concat([kind.mix(ours).set_axis(ours["group"])[:SHOWN_GROUPS], pd.DataFrame(overall).T])
