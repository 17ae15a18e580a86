"""A whole study in the calling process, with no database and no server, and what it finds."""

import html
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from core.decisions.printing import printed_rows, refuse_unprintable
from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.errors import InputError, Notice, listing, suggestion
from core.evaluation import averages
from core.evaluation.contenders import Entry
from core.evaluation.metrics import BY_KEY, Metric
from core.evaluation.report import Report
from core.evaluation.table import by_setting, caption, latex_table, spell_setting
from core.evaluation.verdict import Verdict
from core.library.given_study import study_and_files
from core.library.user_input import Rows, as_builtin, as_frame
from core.methods.names import shared_titles
from core.options.validation import explained
from core.runs.prepare import PreparedStudy, prepare
from core.runs.progress_line import ProgressLine
from core.runs.train import RunOutput, execute
from core.study.own_code import ONLY_HERE
from core.study.schema import RunKey
from core.tables import Files

if TYPE_CHECKING:
    import altair as alt


@dataclass(frozen=True, repr=False)
class Findings:
    """What `run_study` found, with the trained runs, which can go on to decide.

    Print it for the table of results, the verdicts and the warnings. `table`, `latex` and `charts` give the results in
    other forms, `outcomes` gives them by test instance, and `decide` makes new decisions.

    Attributes:
        results: A row per result, with its run, label, seed, swept key, scenarios and every metric.

    Example:
        >>> import numpy as np
        >>> import dflboard
        >>> inputs = np.random.default_rng(0).normal(size=(100, 3))
        >>> benefits = inputs + np.random.default_rng(1).normal(size=(100, 3))
        >>> study = {"problem": {"template": "top_k", "k": 1}, "methods": ["pfl"], "seeds": 1}
        >>> findings = dflboard.run_study(study, features=inputs, targets=benefits, progress=False)
        >>> run = findings.verdicts[0].decide_with.run
        >>> findings.decide(run, np.array([[-1.0, 2.0, 0.0]]))["decision"].tolist()
        [0, 1, 0]
    """

    results: pd.DataFrame
    _report: Report
    _prepared: PreparedStudy
    _outputs: Mapping[int, RunOutput]

    @property
    def verdicts(self) -> list[Verdict]:
        """A verdict for each setting of the sweep: which methods beat the baseline, and which run to decide with."""
        return self._report.verdicts

    @property
    def warnings(self) -> list[Notice]:
        return self._report.warnings

    @property
    def headline(self) -> str:
        """The name of the main metric, which the command and the Study page show first."""
        return self._report.headline.key

    @property
    def summary(self) -> pd.DataFrame:
        """A table of the main metric's mean and standard deviation over the seeds, by method and setting."""
        return averages.as_frame(self._report.averages(self.headline))

    def table(self, metric: str | None = None) -> pd.DataFrame:
        """Return a metric's mean ± standard deviation as text, with a row per method and a column per setting.

        By default it is the main metric, `headline`.
        """
        chosen = self._metric(metric)
        return by_setting(self._report.averages(chosen.key), chosen).set_index("Method")

    def latex(self, metric: str | None = None) -> str:
        """Return the table of a metric as LaTeX: a `tabular` for the booktabs package."""
        return latex_table(self._report, self._metric(metric))

    def charts(self, **setting: float) -> dict[str, "alt.TopLevelMixin"]:
        """Return the Study page's Altair charts, by name, for one setting of the sweep.

        A keyword such as `capacity=60` chooses the setting. The default is the first.
        """
        from core.charts.findings import study_charts  # Altair is slow to import

        verdict = next((one for one in self.verdicts if not setting or one.setting == setting), None)
        if verdict is None:
            settings = listing(spell_setting(one.setting) or "none" for one in self.verdicts)
            raise InputError(
                f"There is no setting '{spell_setting(setting)}'. The study has {settings}.",
                code="unknown_name",
            )
        curves = {run: output.diagnostics["curve"] for run, output in self._outputs.items()}
        return study_charts(self._report, verdict, curves)

    def outcomes(self, run: int) -> pd.DataFrame:
        """Return a table of a run's outcome on each test instance.

        A run that was tested with several numbers of scenarios has rows for each, told apart by `scenarios`.
        """
        return pd.concat(
            [
                result.outcomes.frame().assign(scenarios=result.scenarios)
                for result in self._output(run).results
            ],
            ignore_index=True,
        )

    def decide(
        self,
        run: int,
        rows: Rows | None = None,
        *,
        scenarios: int | None = None,
        buffer: float = 0.0,
        next: int | None = None,
        range: bool = False,
        stock: Rows | None = None,
        in_stock: Rows | None = None,
        predictions: Rows | None = None,
        **changes: Any,
    ) -> pd.DataFrame:
        """Return a table of a run's decisions for new rows. Further keywords change known numbers, such as `k=150`.

        By default the rows are the study's own, which are not read again. For a history, that decides the next period.
        `range` adds an accurate forecast and its 80% range. A `buffer` of 0.1 plans for 10% more demand.
        `stock` is a count of the stock, for goods that keep, and `in_stock` a newer version of their file of flags.
        A run of `external` needs your `predictions` for the new rows.
        """
        study, files = self._prepared.study, self._prepared.dataset.files
        here, names = Files(Path.cwd()), {"file": study.data.features}
        new = files if rows is None else here
        # An array's columns are named after its table, and new rows need those of the study's features.
        for key, title, table, given in (
            ("file", "rows", "features", rows),
            ("stock", "stock", "stock", stock),
            ("in_stock", "in_stock", "in_stock", in_stock),
            ("predictions", "predictions", "predictions", predictions),
        ):
            if isinstance(given, str | Path):
                new, names[key] = new.with_file(str(given), here.read(str(given))), str(given)
            elif given is not None:
                new, names[key] = new.with_file(title, as_frame(table, given)), title
        options = as_builtin(
            {"set": changes, "scenarios": scenarios, "buffer": buffer, "next": next, "range": range}
        )
        with explained():
            request = DecisionRequest.model_validate({"files": new, **names, **options})
        decided = decide(study, files, self._output(run).policy, request)
        refuse_unprintable(decided, request)
        for notice in decided.warnings:
            warnings.warn(notice.message, stacklevel=2)
        return printed_rows(decided, request)

    def __repr__(self) -> str:
        return "\n\n".join([self._caption(), self.table().to_string(index_names=False), *self._sentences()])

    def _repr_html_(self) -> str:
        first, *others = (f"<p>{html.escape(text)}</p>" for text in (self._caption(), *self._sentences()))
        # The classes keep a notebook from reading the $ in a user's label as mathematics.
        table = self.table().to_html(index_names=False)
        return f'<div class="tex2jax_ignore mathjax_ignore">{first}{table}{"".join(others)}</div>'

    def _caption(self) -> str:
        return caption(self._metric(None), len(self._prepared.study.seeds))

    def _sentences(self) -> list[str]:
        verdicts = []
        for one in self.verdicts:
            setting = f"With {spell_setting(one.setting)}:" if one.setting else ""
            verdicts.append(" ".join(filter(None, [setting, one.sentence, *one.notes, one.advice])))
        return [
            *self._report.kept_starts(),
            *verdicts,
            *(f"Warning: {notice.message}" for notice in self.warnings),
        ]

    def _metric(self, key: str | None) -> Metric:
        if key is not None and key not in BY_KEY:
            raise InputError(f"There is no table of '{key}'. {suggestion(key, BY_KEY)}", code="unknown_name")
        return BY_KEY[key or self.headline]

    def _output(self, run: int) -> RunOutput:
        if run not in self._outputs:
            raise InputError(
                f"There is no run {run!r}. Give its number from .results: 1 to {len(self._outputs)}.",
                code="not_found",
            )
        return self._outputs[run]


def run_study(study: Mapping[str, Any] | str | Path, *, progress: bool = True, **frames: Rows) -> Findings:
    """Train and compare a study's methods in this process, with no database and no server.

    Args:
        study: A study file's path, or a dict with the same keys. In a dict, "problem" may be a `dflboard.problem`, a
            predictor may be a function `(inputs, outputs) -> torch.nn.Module`, and a method may be
            `{"name": "loss", "loss": f}` for a torch function `f(predicted, true)`.
        progress: Whether to show the progress on standard error.
        **frames: Data frames, arrays or paths, each standing for the study's file of that name. Those named
            `features`, `targets` and `items` need no mention in the study.

    Returns:
        The `Findings`: the results, the verdicts and the trained runs.

    Raises:
        InputError: If the study or its data has a fault.

    Example:
        >>> import numpy as np
        >>> import dflboard
        >>> inputs = np.random.default_rng(0).normal(size=(100, 3))
        >>> benefits = inputs + np.random.default_rng(1).normal(size=(100, 3))
        >>> study = {"problem": {"template": "top_k", "k": 1}, "methods": ["pfl"], "seeds": 1}
        >>> findings = dflboard.run_study(study, features=inputs, targets=benefits, progress=False)
        >>> findings.results["label"].tolist()
        ['pfl']
    """
    with ProgressLine(shown=progress):
        prepared = prepare(*study_and_files(study, frames))
    keys: dict[int, RunKey] = dict(enumerate(prepared.study.runs(), start=1))
    with ProgressLine(len(keys), progress) as line:
        outputs = {run: execute(prepared, key, line.of_run(run, key)) for run, key in keys.items()}
    report = _report(prepared, keys, outputs)
    rows = [
        {"run": run, "label": key.label, "seed": key.seed, **key.setting, "scenarios": result.scenarios}
        | result.metrics
        | result.details
        for run, key in keys.items()
        for result in outputs[run].results
    ]
    return Findings(pd.DataFrame(rows), report, prepared, outputs)


def _report(prepared: PreparedStudy, keys: Mapping[int, RunKey], outputs: Mapping[int, RunOutput]) -> Report:
    records = [record for run, key in keys.items() for record in outputs[run].records(run, key)]
    entries = [
        Entry(
            run,
            key.label,
            key.seed,
            key.setting,
            one.scenarios,
            "done",
            one.metrics["validation_regret"],
            one.outcomes,
        )
        for run, key in keys.items()
        for one in outputs[run].results
    ]
    notices = [*prepared.warnings, *([Notice("own_code", ONLY_HERE)] if prepared.study.has_own_code else [])]
    told = {run: output.diagnostics for run, output in outputs.items()}
    titles = shared_titles((key.label, outputs[run].diagnostics["title"]) for run, key in keys.items())
    return Report.of(prepared.study, prepared.summary, notices, records, entries, titles, lambda runs: told)
