"""Quantile forecasts of a history from a pretrained Chronos model (Ansari et al. 2024, 2025)."""

import os
from collections import defaultdict
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from core.activity import counting
from core.arrays import Floats
from core.data.instances import Features
from core.errors import InputError, Key, listing
from core.predictors.progress import Progress, Step

MODEL = "amazon/chronos-2"
MODELS = (MODEL, *(f"amazon/chronos-bolt-{size}" for size in ("tiny", "mini", "small", "base")))
VARIABLE = "DFLBOARD_MODELS"  # further hub names and folders that the host allows, separated by commas
FILES = ("config.json", "model.safetensors")  # neither can hold code
LEVELS = np.array([1, *range(5, 100, 5), 99]) / 100
BATCH = 32

# Every forecast that this process has made: a digest of the model and the past -> (periods ahead, LEVELS).
REMEMBERED: dict[str, Floats] = {}


def quantiles(
    features: Features, model: str = MODEL, progress: Progress = lambda step: None, revision: str = ""
) -> Floats:
    """Forecast each row's quantiles from its item's own past, (rows, LEVELS). They are NaN for a row with no past.

    `revision` is the model's commit on the hub. By default it is the one that `current_revision` gives.
    """
    require(model)
    revision = revision or current_revision(model)
    pasts, furthest = {}, defaultdict[tuple[int, str], int](int)
    rows = []
    for instance, (past, ahead) in zip(features.owners, features.source.pasts(features.rows), strict=True):
        digest = sha256(f"{model}@{revision}".encode() + past.tobytes()).hexdigest()
        pasts[digest] = past
        furthest[instance, digest] = max(furthest[instance, digest], ahead)
        rows.append((instance, digest, ahead))
    # A forecast depends a little on its length, so each instance gets the length that it would get alone.
    wanted = defaultdict[int, dict[str, Floats]](dict)
    for (_, digest), length in furthest.items():
        if (key := f"{digest}+{length}") not in REMEMBERED:
            wanted[length][key] = pasts[digest]
    batches = [
        (length, list(some)[start : start + BATCH])
        for length, some in wanted.items()
        for start in range(0, len(some), BATCH)
    ]
    for number, (length, keys) in enumerate(counting(batches, "batch", len(batches))):
        progress(Step("forecasting", number / len(batches)))
        forecasts = _forecast(model, revision, [wanted[length][key] for key in keys], length)
        REMEMBERED.update(zip(keys, forecasts, strict=True))
    return np.array(
        [REMEMBERED[f"{digest}+{furthest[instance, digest]}"][ahead - 1] for instance, digest, ahead in rows]
    )


def at_levels(forecasts: Floats, levels: Floats | float) -> Floats:
    """Interpolate (rows, LEVELS) quantiles at one level, giving (rows,), or at (..., rows) levels."""
    position = np.interp(levels, LEVELS, np.arange(len(LEVELS)))
    rows, below, above = np.arange(len(forecasts)), np.floor(position), np.ceil(position)
    low, high = forecasts[rows, below.astype(int)], forecasts[rows, above.astype(int)]
    return low + (position - below) * (high - low)


def require(model: str) -> None:
    """Refuse a model that the host does not allow or cannot load. Anyone who can upload a study can name one."""
    allowed = [*MODELS, *filter(None, map(str.strip, os.environ.get(VARIABLE, "").split(",")))]
    if model not in allowed:
        raise InputError(
            Key("model", model),
            f" is not allowed here. Choose from {listing(MODELS)}. Whoever hosts dflboard can allow another "
            f"model's name or folder by adding it to {VARIABLE}.",
            code="bad_option",
        )
    if Path(model).is_absolute() and not Path(model).is_dir():
        raise InputError(
            Key("model", model),
            f": there is no such folder. It must hold {listing(FILES)}.",
            code="missing_file",
        )
    if find_spec("chronos") is None:
        raise InputError(
            "A pretrained forecaster needs chronos-forecasting. Install it with: pip install 'dflboard[pretrained]'",
            code="unavailable",
        )


def _forecast(model: str, revision: str, pasts: list[Floats], length: int) -> Floats:
    """Return the quantile forecasts of `length` periods after each past series, (pasts, length, LEVELS).

    A constant series gives the model no scale, so its value is repeated. An empty one gives NaN.
    """
    forecasts, varying = np.full((len(pasts), length, len(LEVELS)), np.nan), []
    for number, past in enumerate(pasts):
        if len(past) and np.nanmin(past) < np.nanmax(past):
            varying.append(number)
        elif len(past):
            forecasts[number] = np.nanmax(past)
    if varying:
        import torch

        pipeline = load(model, revision)
        inputs = [torch.tensor(pasts[number], dtype=torch.float32) for number in varying]
        for number, made in zip(varying, pipeline.predict(inputs, prediction_length=length), strict=True):
            # A model's quantiles can cross, and it may have fewer levels than ours.
            ordered = np.sort(made.numpy().reshape(-1, length).T, axis=1)
            forecasts[number] = [np.interp(LEVELS, pipeline.quantiles, period) for period in ordered]
    return forecasts


def current_revision(model: str) -> str:
    """Return the commit of a model that this machine holds, fetching the newest if it has none. A folder has none."""
    require(model)
    return "" if Path(model).is_dir() else _fetched(model, "main").name


@cache
def load(model: str, revision: str) -> Any:
    """Load an allowed model, once per process."""
    require(model)
    from chronos import BaseChronosPipeline
    from safetensors import SafetensorError
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    folder = Path(model) if Path(model).is_dir() else _fetched(model, revision)
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise InputError(
            Key("model", model),
            f": put the model's {listing(missing)} into the folder {folder}.",
            code="missing_file",
        )
    try:
        pipeline = BaseChronosPipeline.from_pretrained(
            str(folder), trust_remote_code=False, use_safetensors=True, local_files_only=True
        )
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(
            Key("model", model), f" cannot be read as a Chronos model: {error}", code="unreadable_file"
        ) from error
    if not hasattr(pipeline, "quantiles"):
        raise InputError(
            Key("model", model),
            " gives no quantiles. Choose a Chronos-2 or Chronos-Bolt model.",
            code="bad_option",
        )
    return pipeline


def _fetched(name: str, revision: str) -> Path:
    """Return the folder of a hub model's revision, which is named after its commit. It is downloaded on first use."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    held = [try_to_load_from_cache(name, file, revision=revision) for file in FILES]
    if all(isinstance(path, str) for path in held):
        return Path(held[0]).parent
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(FILES)))
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        raise InputError(
            f"The model '{name}' could not be fetched from huggingface.co ({type(error).__name__}). Check its name "
            f"and the network. Or put its files {listing(FILES)} into a folder on this machine, add that folder "
            f"to {VARIABLE}, and give it as ",
            Key("model"),
            ".",
            code="unavailable",
        ) from error
