"""Judging a plan for goods that keep, and keeping track of its stock from one list to the next.

An item's *pipeline* is its stock on hand and what is due in each coming period. Each list is recorded with the
pipelines that it started from. The next one starts from those, plus the list's orders, less the sales since. The
baseline has pipelines of its own, which its own orders fill, since a period's cost is the result of earlier orders.
A stock count replaces the plan's pipelines, and corrects the baseline's by as much.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from core.arrays import Arrays, Floats, Texts
from core.data.episodes import with_stock
from core.data.instances import Instances
from core.decisions.preparing import PreparedRequest
from core.decisions.stock_count import ordering_from, read_count, to_order
from core.errors import InputError, Location, Notice, counted, listing
from core.evaluation.comparison import FEWEST_INSTANCES
from core.evaluation.formats import number
from core.evaluation.results import ROUNDING
from core.plans.hindsight import truth_of
from core.plans.record import Record
from core.plans.sold_out import reach_of
from core.plans.track_record import TrackRecord
from core.plans.tracking.baseline import TOO_FEW, AgainstBaseline, lead_between, why_unclear
from core.problems.batch import Decisions, Parameters
from core.problems.problem import Problem
from core.problems.template import Template
from core.rows.keys import positions

if TYPE_CHECKING:
    from core.problems.inventory.problem import InventoryProblem

# What a record's `forecast` holds besides `on_hand` and `due`, each (items, 1 + periods).
BASELINE, COUNT = "baseline_pipelines", "count"


class WithOwnStock(AgainstBaseline):
    def with_state(self, prepared: PreparedRequest, records: Iterable[Record]) -> PreparedRequest:
        given, notices = read_count(prepared)
        count, own, baseline, doubts = _tracked(prepared, records, given)
        stock = np.where(np.isnan(count), own, count)
        if prepared.request.stock and len(left := to_order(prepared).names[np.isnan(count[:, 0])]):
            message = (
                f"The count has no row for {listing(left)}, so the plan goes by its own record of that stock."
            )
            notices.append(Notice("stock_not_counted", message))
        prepared = ordering_from(prepared, stock, [*notices, *doubts])
        stock = np.nan_to_num(stock)
        corrected = np.maximum(baseline + stock - own, np.minimum(baseline, stock).clip(max=0))
        kept = {BASELINE: np.where(np.isnan(own), stock, corrected), COUNT: count}
        return replace(prepared, forecast=_with(prepared.forecast, kept))

    def baseline_instances(self, prepared: PreparedRequest) -> Instances:
        return with_stock(prepared.instances, **_split(prepared.forecast[BASELINE]))

    def score(self, record: Record, template: Template, problem: Problem) -> Record:
        """Return the record with the cost of the list's own period, which is mostly the result of earlier orders."""
        if (truth := truth_of(record, template)) is None:
            return record
        known, offsets = record.known, truth.offsets
        plan = Decisions.optimal(record.decision[known], offsets)
        baseline = None if record.baseline is None else Decisions.optimal(record.baseline[known], offsets)
        theirs = _split(truth[BASELINE])

        def cost(decisions: Decisions, situation: Parameters) -> float:
            return float(problem.outcome(decisions, situation).objective[0])

        line = replace(
            record.line,
            achieved=cost(plan, truth),
            baseline=None if baseline is None else cost(baseline, truth.changed(**theirs)),
            best=0.0,
            reach=reach_of(problem, plan, baseline, truth, record.returns[known], baseline_state=theirs),
        )
        return replace(record, line=line)

    def summarise(self, record: TrackRecord) -> TrackRecord:
        record = super().summarise(record)
        return (
            replace(record, sentence=" ".join(_sentences(record)))
            if any(line.is_scored for line in record.lines)
            else record
        )


def _tracked(
    prepared: PreparedRequest, records: Iterable[Record], count: Floats
) -> tuple[Floats, Floats, Floats, list[Notice]]:
    """Return this period's stock count, and the plan's and the baseline's stock as worked out from the record.

    All three are pipelines: what is on hand, and what is due. Each item goes on from its latest earlier list.
    Blanks in `count` are filled from a count that came with an earlier request for this period. Last come the
    warnings that the plan's stock may not be the real one.
    """
    items = to_order(prepared)
    names, now, doubts = items.names, items.time, list[Notice]()
    own, baseline, waiting = (
        np.full_like(count, np.nan),
        np.full_like(count, np.nan),
        np.ones(len(names), bool),
    )
    for record in records:
        rows, time = positions(names, record.items), record.line.time or 0
        if time > now or COUNT not in record.forecast or not (found := waiting & (rows >= 0)).any():
            continue
        if time == now:
            earlier = _widened(record.forecast[COUNT], count.shape[1], np.nan)[rows, : count.shape[1]]
            count = np.where(found[:, None] & np.isnan(count), earlier, count)
            continue
        if (sales := items.sales_since(time)) is not None:
            (ours, unmet), (theirs, _) = _moved_on(prepared.problem, record, rows[found], sales[found])
            uncounted = np.isnan(count[found, 0])
            doubts += _doubts(
                prepared, record, names[found][uncounted], sales[found][uncounted], unmet[uncounted]
            )
            width = max(
                count.shape[1], 1 + np.flatnonzero(ours.any(axis=0)).max(initial=0)
            )  # if lead times fell
            count, own, baseline = (_widened(one, width, np.nan) for one in (count, own, baseline))
            own[found], baseline[found] = (_widened(one, width, 0.0)[:, :width] for one in (ours, theirs))
        elif np.isnan(count[found, 0]).any():
            raise InputError(
                Location(prepared.rows.file()),
                f" does not have all the sales since the list of {record.line.instance}, so the plan cannot tell what "
                "is in stock. Add them, or give a stock count.",
                code="missing_rows",
            )
        if not (waiting := waiting & ~found).any():
            break
    return count, own, baseline, doubts


def _doubts(
    prepared: PreparedRequest, record: Record, names: Texts, sales: Floats, unmet: Floats
) -> Iterator[Notice]:
    """Warn of signs that items were bought without the plan since a `record`: missed lists, or sales beyond its stock.

    `sales` is (items, periods), and `unmet` is how much of them the plan's stock could not have served.
    """
    problem = cast("InventoryProblem", prepared.problem)
    if len(missed := names[(~np.isnan(sales)).sum(axis=1) > problem.every]):
        yield Notice(
            "stock_in_doubt",
            f"The plan takes it that nothing was ordered of {counted(len(missed), 'item')} since its list of "
            f"{record.line.instance}. If you did order, give a stock count, or this list buys it again.",
        )
    if problem.lost and len(oversold := names[unmet > ROUNDING]):
        yield Notice(
            "stock_in_doubt",
            f"More of {listing(oversold)} was sold than the plan had in stock. Unless those figures include unmet "
            "demand, its record is wrong, so give a stock count.",
        )


def _moved_on(
    problem: Problem, record: Record, rows: np.ndarray, sales: Floats
) -> list[tuple[Floats, Floats]]:
    """Return the plan's and the baseline's stock and due orders for a record's `rows`, after later `sales`.

    `sales` is (rows, periods). Each pipeline comes with how much of those it left unmet.
    """
    per_item = {name: values[rows] for name, values in record.forecast.per_item.items()}
    known = replace(record.forecast, offsets=np.array([0, len(rows)]), per_item=per_item)
    theirs = record.decision if record.baseline is None else record.baseline
    moved: list[tuple[Floats, Floats]] = []
    for start, placed in (
        (np.column_stack([known["on_hand"], known["due"]]), record.decision),
        (known[BASELINE], theirs),
    ):
        pipelines, orders = _widened(start, int(known["lead_time"].max()) + 2, 0.0), placed[rows]
        unmet = np.zeros(len(rows))
        for sold in sales.T:
            period, is_open = known.changed(**_split(pipelines), demands=np.nan_to_num(sold)), ~np.isnan(sold)
            replay = cast("InventoryProblem", problem).replay(
                Decisions.optimal(orders, known.offsets), period
            )
            unmet += replay.unmet
            pipelines, orders = (
                np.where(is_open[:, None], replay.closing.pipelines, pipelines),
                orders * ~is_open,
            )
        moved.append((pipelines, unmet))
    return moved


def _sentences(record: TrackRecord) -> Iterable[str]:
    over, baseline = f"Over {counted(record.instances, 'decision')}", f"“{record.baseline_name}”"
    if (sold_out := record.sold_out) is None:
        yield f"{over}, the plan's stock cost {number(record.achieved)} a period."
        if record.baseline is None:
            return
        yield f"Ordering by {baseline} would have cost {number(record.baseline)}."
    else:
        yield f"{over}, the plan sold out in {sold_out.cases:,} of {counted(sold_out.of, 'case')}."
        if sold_out.least_gain is None or sold_out.most_gain is None:
            return
        # The baseline's stock is moved on by estimates of the unseen demand, so the bounds are not strict.
        span = lead_between(sold_out.least_gain, sold_out.most_gain)
        yield f"Against ordering by {baseline}, it was {span} a period, as far as that can be told."
    if record.instances < FEWEST_INSTANCES:
        yield TOO_FEW
    else:
        unclear = "Which is better cannot be told yet."
        if sold_out is not None:
            unclear = why_unclear(sold_out.least_gain or 0, sold_out.most_gain or 0)
        said = {"better": "The plan is very likely ahead.", "worse": "The plan is very likely behind."}
        yield said.get(record.outcome or "", unclear)


def _split(pipelines: Floats) -> Arrays:
    return {"on_hand": pipelines[:, 0].copy(), "due": pipelines[:, 1:].copy()}


def _with(parameters: Parameters, per_item: Arrays) -> Parameters:
    return replace(parameters, per_item={**parameters.per_item, **per_item})


def _widened(pipelines: Floats, width: int, fill: float) -> Floats:
    return np.pad(pipelines, ((0, 0), (0, max(width - pipelines.shape[1], 0))), constant_values=fill)
