"""The Study page's charts of one setting, for use from Python."""

from collections.abc import Mapping

import altair as alt

from core.charts.curves import Curve, curves, points_of
from core.charts.scenarios import against_scenarios, scenario_points
from core.charts.style import method_colours, styled
from core.charts.verdict import differences, gains
from core.evaluation.report import Report
from core.evaluation.verdict import Verdict


def study_charts(
    report: Report, verdict: Verdict, by_run: Mapping[int, Curve]
) -> dict[str, alt.TopLevelMixin]:
    """Return the charts of the verdict's setting by name, without those that have nothing to show."""
    results, metric = report.frame[report.frame["setting"] == verdict.setting], report.headline
    colours = method_colours(results["label"])
    compared = gains(verdict, {label: label for label in colours})
    charts: dict[str, alt.TopLevelMixin] = {
        "verdict": differences(compared, verdict.baseline, colours, report.scale)
    }
    runs = results.drop_duplicates("run").itertuples()
    points = points_of((one.label, one.run, one.seed, by_run[one.run]) for one in runs)
    charts |= {f"validation_{measure}": curves(own, colours) for measure, own in points.groupby("measure")}
    if results["scenarios"].notna().any():
        figures = scenario_points(
            *(report.averages(key, verdict.setting) for key in (metric.key, "unproven"))
        )
        charts["scenarios"] = against_scenarios(figures, colours, metric.axis, share=metric.share)
    return {name: styled(chart) for name, chart in charts.items()}
