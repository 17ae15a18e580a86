"""Boards made from given regrets, with no training."""

from core.board.board import Board
from core.board.measurement import Measurement


def measured(problem, sample, label, regret, **setting):
    """`regret` is a number, or the state of a method that has none."""
    if isinstance(regret, str):
        return Measurement(problem, setting, sample, problem, label, regret, reason="Why.")
    figures = {"regret": float(regret), "train_seconds": 1.0, "infeasibility": 0.0}
    return Measurement(problem, setting, sample, problem, label, "done", figures, study=7)


def board_of(regrets, labels="abcdef"):
    """`regrets` has, by problem, a list for each draw with an entry for each method."""
    return Board.of(
        [
            measured(problem, f"{problem} {draw}", label, regret)
            for problem, draws in regrets.items()
            for draw, own in enumerate(draws)
            for label, regret in zip(labels, own, strict=False)
        ]
    )


def by_label(board):
    return {one.label: one for one in board.ranking}
