"""A paper's suite in a home folder."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from core.papers.paper import Cell, Paper, Record
from core.suites.members import Member, members
from core.tables import Files
from db.home import Home
from db.results import result_records
from db.runs import read_diagnostics
from db.studies import Counts, ListedStudy, list_studies
from db.suites import StoredSuite, submit_suite
from jobs.machine import Machine


@dataclass(frozen=True)
class Reproduction:
    """A paper's full or quick run. Its studies are the newest in its collection that have its suite's names."""

    home: Home
    paper: Paper
    quick: bool

    @property
    def collection(self) -> str:
        return f"{self.paper.name} quick" if self.quick else self.paper.name

    def queue(self, progress: Callable[[float], object] = lambda share: None) -> StoredSuite:
        suite = self.paper.suite(self.quick)
        return submit_suite(self.home, suite, Files(), collection=self.collection, progress=progress)

    def studies(self) -> list[ListedStudy]:
        listed = list_studies(self.home, limit=None, order="oldest", collection=self.collection)
        newest = {study.name: study for study in listed}
        return (
            [newest[name] for name in members_of(self.paper, self.quick) if name in newest] if listed else []
        )

    def counts(self) -> Counts:
        return sum((study.counts for study in self.studies()), Counts())

    def share_left(self) -> float:
        runs = sum(member.runs for member in members_of(self.paper, self.quick).values())
        return max(1 - self.counts().done / runs, 0.0)

    def expected_seconds(self, workers: int | None = None) -> float:
        """Estimate how long the runs that are not done will take. Workers beyond this machine's cores add nothing."""
        machine = Machine()
        return (
            self.paper.seconds[self.quick]
            * self.share_left()
            / min(workers or machine.workers(), machine.cores())
        )

    def cells(self) -> list[Cell]:
        return self.paper.cells([record for study in self.studies() for record in self._records(study)])

    def _records(self, study: ListedStudy) -> Iterator[Record]:
        problem = members_of(self.paper, self.quick)[study.name].origin.problem
        done = [result for result in result_records(self.home, study.id) if result["status"] == "done"]
        diagnostics = read_diagnostics(self.home, {result["run"] for result in done})
        for result in done:
            described = {key: result[key] for key in ("label", "seed", "setting", "scenarios")}
            figures = diagnostics.get(result["run"], {}).get("figures", {})
            yield Record(problem, study.name, **described, metrics=figures | result)


@cache
def members_of(paper: Paper, quick: bool) -> dict[str, Member]:
    """Return the studies of a paper's suite, by name."""
    return {member.study.name: member for member in members(paper.suite(quick), Files())}
