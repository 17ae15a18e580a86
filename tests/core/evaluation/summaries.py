from core.evaluation.data_summary import DataSummary

_PLAIN = {
    "instances": {"train": 8, "validation": 1, "test": 1},
    "rows": 50,
    "layout": "long",
    "items": (5, 5),
    "inputs": {"x": "number"},
    "sequential": False,
    "maximise": True,
    "corrects": False,
    "period": None,
    "folds": 1,
    "last_fold_test": 1,
}


def data_summary(**changes):
    return DataSummary(**_PLAIN | changes)
