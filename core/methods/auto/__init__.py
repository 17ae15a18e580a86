"""Try what fits the problem, judge it by cross-validation, and blend the best.

A small validation part often prefers the wrong candidate. So the training and validation parts are pooled, and every
instance judges models that did not learn from it. The policy averages the models of all the folds.
"""

from collections.abc import Callable
from dataclasses import replace
from time import process_time
from typing import Literal, Self

import numpy as np
from pydantic import Field

from core.arrays import Arrays
from core.data.instances import Instances
from core.data.task import Task
from core.errors import Key, OptionError
from core.methods import chronos
from core.methods.auto.blend import Blend
from core.methods.auto.candidates import Candidate, candidates, for_log
from core.methods.auto.folds import Folds
from core.methods.auto.item_means import ItemMeans, WithItemMeans, items_recur, with_means_so_far
from core.methods.auto.log_linear import LogLinear
from core.methods.auto.pruning import pruned
from core.methods.auto.ratio_trees import RatioForest
from core.methods.auto.report import attempts, choice, without_result
from core.methods.auto.search import Search
from core.methods.auto.weights import blend_weights
from core.methods.auto.with_pretrained import with_pretrained
from core.methods.last import Last
from core.methods.lasting import Lasting
from core.methods.method import Method, Situation
from core.methods.pretrained import Pretrained
from core.methods.quantile import Quantile
from core.methods.simple import Simple
from core.predictors.forest import Forest
from core.predictors.linear import Linear
from core.predictors.network import Network
from core.predictors.policy import Fit, Policy
from core.predictors.progress import Progress, Step
from core.predictors.trees import Trees

WORK, WORK_WITH_CORRECTIONS = 6.0, 0.5  # with unknown constraints, each solve is a search
HISTORY_ROWS = 200_000
TRYING = 0.85  # the share of the time that the candidates take. Blending takes the rest


class Auto(Method):
    """The method that trains several candidates, cross-validates their decisions, and blends the best."""

    name = "auto"
    title = "Automatic choice"
    does = "tries several ways of forecasting on past data, and blends those that led to the best decisions"
    summary = (
        "Tries the rules, predictors and ways of training that fit the problem, judges each on decisions that it "
        "has not learned from, and blends the best. Start with this one."
    )
    approach = "decision-focused"

    seconds: float | None = Field(
        None,
        gt=0,
        title="Seconds",
        description="Train for about this long for each block that is tested (fold), and not for a fixed amount "
        "of work. The result then depends on the machine's speed.",
    )
    work: float | None = Field(
        None,
        gt=0,
        title="Work",
        description="How many million items each candidate may pass to the solver. By default, what suits the problem.",
    )
    rows: int | None = Field(
        None,
        ge=1,
        title="Rows",
        description="In a larger study, this many of the last rows judge the candidates, which learn from samples "
        f"of all the rows. By default {HISTORY_ROWS:,} in a history, where more gain little, and elsewhere all.",
    )
    losses: tuple[Literal["spo+", "pfy", "dfl", "sfge"], ...] | None = Field(
        None,
        title="Train for the decision with",
        description="Every predictor is trained with the first, and the linear one with the others too if `work` "
        "allows. By default, those that suit the problem.",
    )
    rules: bool | None = Field(
        None,
        title="Try rules",
        description="Also try last time's value, and means or a safe level of recent ones. By default, in a history.",
    )
    lasting: bool | None = Field(
        None,
        title="Start from the lasting effect",
        description="Go by `lasting`, and blend in direct forecasts of the benefit as far as they prove more accurate. "
        "By default, in a log, unless `losses` are given.",
    )
    pretrained: bool = Field(
        False,
        title="Use a ready-made forecaster",
        description="In a history, blend with the forecasts of `pretrained`, whose model is downloaded on first use.",
    )
    model: str = Pretrained.model_fields["model"]  # type: ignore[assignment]

    def resolved(self, situation: Situation) -> Self:
        template = situation.template
        fitting = ["spo+", "pfy"] * template.linear + ["dfl"] * template.relaxes + ["sfge"]
        if unfit := [loss for loss in self.losses or () if loss not in fitting]:
            raise OptionError(
                f"'{unfit[0]}' does not apply to this problem. Take it out of ",
                Key("losses"),
                ".",
                code="not_applicable",
            )
        for key in ("rules", "pretrained"):
            if getattr(self, key) and not situation.history:
                raise OptionError(
                    Key(key), " needs ", Key("history", table="data"), ".", code="missing_option"
                )
            if getattr(self, key) and (objection := Last.objection(situation)):
                raise OptionError(Key(key), f" does not apply: {objection}.", code="not_applicable")
        if self.lasting and (objection := Lasting.objection(situation)):
            raise OptionError(Key("lasting"), f" does not apply: {objection}.", code="not_applicable")
        usual = {
            "lasting": not (Lasting.objection(situation) or self.losses),
            "work": WORK_WITH_CORRECTIONS if template.corrects else WORK,
            "rows": HISTORY_ROWS if situation.history else None,
            "losses": tuple(fitting[:2] if template.linear else fitting),
            "rules": not Last.objection(situation),
        }
        return self.model_copy(update={key: usual[key] for key in usual if getattr(self, key) is None})

    def check(self, instances: Instances) -> None:
        if self.pretrained:
            chronos.require(self.model)

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        whole = train.joined(validation)
        whole, means = with_means_so_far(whole) if items_recur(whole) else (whole, None)
        folds = pruned(Folds.of(whole, self.rows))
        work = np.inf if self.seconds else 1e6 * (self.work or WORK)
        search = Search(folds, work, np.random.default_rng(seed), progress)
        offered = list(
            for_log(folds.whole, train.later, rules=bool(self.rules))
            if self.lasting
            else candidates(folds.whole, self.losses or (), rules=bool(self.rules))
        )
        failures = self._train(offered, search, progress)

        progress(Step("blending", TRYING))
        trained = [one for one in offered if one.name in search.found]
        predictions = np.array([search.found[one.name].predictions for one in trained])
        alone = np.array([folds.whole.regret(one) for one in predictions])
        weights = blend_weights(folds.whole, [one.name for one in trained], predictions, alone)
        blend = Blend.of([search.found[one.name].policies for one in trained], weights)
        if means:
            blend = Blend([WithItemMeans.of(means, blend)], np.ones(1))
        blended = np.tensordot(weights, predictions, 1)
        tried = attempts(
            trained, [*alone.mean(axis=1).tolist(), float(folds.whole.regret(blended).mean())], weights
        )
        offered = [one for one in offered if one in trained or one.is_worth_trying(search)]
        notes = (choice(tried, len(folds.whole)), *without_result(offered, trained, failures))
        fit = Fit(blend, notes=notes, tried=tried, held_out=folds.for_validation(blended, blend, validation))
        return with_pretrained(fit, self.model, train, validation, progress) if self.pretrained else fit

    def restore(self, arrays: Arrays) -> Policy:
        by_kind: dict[str, Callable[[Arrays], Policy]] = {
            "Network": Network.restore,
            "Forest": Forest.restore,
            "RatioForest": RatioForest.restore,
            "LogLinear": LogLinear.restore,
            "ItemMeans": ItemMeans.restore,
            "LastingEffect": Lasting().restore,
            "WithItemMeans": lambda own: WithItemMeans.restored(own, self.restore),
            "MeanPolicy": Simple().restore,
            "LastPolicy": Last().restore,
            "QuantilePolicy": Quantile().restore,
            "PretrainedPolicy": Pretrained(model=self.model).restore,
        }
        return Blend.restore(arrays, by_kind)

    def warm_up(self) -> None:
        Linear().warm_up()
        Trees().warm_up()

    def _train(self, offered: list[Candidate], search: Search, progress: Progress) -> dict[str, Exception]:
        """Train the candidates into `search.found`, and return the error of each one that failed, by its name.

        With `seconds`, each gets an equal share of the time left. One is skipped if the time is up, if what it
        starts from is missing, or if it is not worth trying. If all fail, the first error is raised.
        """
        failures, end = {}, process_time() + TRYING * (self.seconds or 0)
        for number, candidate in enumerate(offered):
            left = end - process_time()
            if self.seconds and left <= 0 and search.found:
                continue
            if not (search.found.keys() >= set(candidate.needs) and candidate.is_worth_trying(search)):
                continue

            def forward(step: Step, number: int = number) -> None:
                progress(
                    Step(f"trying {offered[number].title}", TRYING * (number + step.done) / len(offered))
                )

            deadline = process_time() + left / (len(offered) - number) if self.seconds else None
            try:
                search.found[candidate.name] = candidate.train(
                    replace(search, progress=forward, deadline=deadline)
                )
            except Exception as error:
                failures[candidate.name] = error
        if not search.found:
            raise next(iter(failures.values()))
        return failures
