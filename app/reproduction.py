"""A paper's studies in a home folder: queueing those that are missing, and reading those that are there."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from core.papers.paper import Cell, Experiment, Paper, Record
from core.runs.prepare import prepare
from core.tables import Files
from db.home import Home
from db.locks import locked
from db.results import KEYS, result_records
from db.runs import read_diagnostics, retry
from db.studies import Counts, count_runs, list_studies
from db.submitting import find_study, submit
from jobs.machine import Machine


@dataclass(frozen=True)
class Progress:
    """The state of one of a paper's experiments: its study's id, or None until it is queued, and its counts of runs."""

    experiment: Experiment
    study: int | None
    counts: Counts

    @property
    def share_done(self) -> float:
        return self.counts.done / self.counts.total if self.counts.total else 0.0


@dataclass(frozen=True)
class Reproduction:
    home: Home
    paper: Paper
    quick: bool

    @property
    def collection(self) -> str:
        return f"{self.paper.name} quick" if self.quick else self.paper.name

    def stored(self) -> list[Progress]:
        """Return each experiment's progress, from the newest stored study of its name. This generates no data."""
        listed = list_studies(self.home, limit=None, collection=self.collection)
        return self._parts({study.name: study.id for study in reversed(listed)})

    def queue(self, progress: Callable[[float], object] = lambda share: None) -> list[Progress]:
        """Queue every run of the paper that is not done, and return each experiment's progress.

        A stored study is reused if its definition and data are the same. `progress` gets the share of experiments
        queued.
        """
        experiments, studies = self.paper.experiments(self.quick), {}
        for experiment in experiments:
            files = Files(contents=experiment.files())
            prepared = prepare(experiment.study(), files)
            # The lock keeps the command and the page from both adding the same study.
            with locked(self.home.folder / "papers.lock"):
                study = find_study(self.home, prepared, files, collection=self.collection)
                study = study or submit(self.home, prepared, files, collection=self.collection)
            retry(self.home, study)
            studies[experiment.name] = study
            progress(len(studies) / len(experiments))
        return self._parts(studies)

    def cells(self, parts: list[Progress]) -> list[Cell]:
        return self.paper.cells([record for part in parts for record in self._records(part)])

    def _parts(self, studies: Mapping[str, int]) -> list[Progress]:
        counts = count_runs(self.home, list(studies.values()))
        return [
            Progress(experiment, study := studies.get(experiment.name), counts[study] if study else Counts())
            for experiment in self.paper.experiments(self.quick)
        ]

    def _records(self, part: Progress) -> Iterator[Record]:
        results = result_records(self.home, part.study) if part.study else []
        done = [result for result in results if result["status"] == "done"]
        diagnostics = read_diagnostics(self.home, {result["run"] for result in done})
        for result in done:
            metrics = {key: value for key, value in result.items() if key not in (*KEYS, "details")}
            figures = diagnostics.get(result["run"], {}).get("figures", {})
            described = {key: result[key] for key in ("label", "seed", "setting", "scenarios")}
            yield Record(
                part.experiment.problem, part.experiment.name, **described, metrics=figures | metrics
            )


def total_counts(parts: list[Progress]) -> Counts:
    return sum((part.counts for part in parts), Counts())


def expected_seconds(parts: list[Progress], workers: int | None = None) -> float:
    """Estimate how long the unfinished runs will take. Workers beyond this machine's cores add nothing."""
    machine = Machine()
    left = sum(part.experiment.seconds * (1 - part.share_done) for part in parts)
    return left / min(workers or machine.workers(), machine.cores())
