"""The charts of one setting, for Python."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from core.charts.curves import Curve, curves, points_of
from core.charts.scenarios import against_scenarios, with_stops
from core.charts.style import method_colours, styled
from core.charts.verdict import differences, gains
from core.evaluation.metrics import Metric
from core.evaluation.verdict import Verdict


def study_charts(
    verdict: Verdict, results: pd.DataFrame, by_run: Mapping[int, Curve], metric: Metric, maximise: bool
) -> dict[str, alt.TopLevelMixin]:
    """Those that have something to show. `results` is as for `over_seeds`."""
    colours = method_colours(results["label"])
    compared = gains(verdict, {label: label for label in colours})
    charts: dict[str, alt.TopLevelMixin] = {
        "verdict": differences(compared, verdict.baseline, colours, maximise)
    }
    runs = results.drop_duplicates("run").itertuples()
    points = points_of((one.label, one.run, one.seed, by_run[one.run]) for one in runs)
    charts |= {f"validation_{measure}": curves(own, colours) for measure, own in points.groupby("measure")}
    if results["scenarios"].notna().any():
        summary = with_stops(results, metric.key)
        charts["scenarios"] = against_scenarios(summary, colours, metric.axis, share=metric.share)
    return {name: styled(chart) for name, chart in charts.items()}
