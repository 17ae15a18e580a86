"""A method that misbehaves on request. Workers find it as they would any installed method."""

import ctypes
import os
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.methods.pfl import Pfl
from core.predictors.progress import Step
from core.problems.cores import CORES

SECRET = "patient-4711"


class Puppet(Pfl):
    name = "puppet"

    act: str = "fit"
    gate: str = ""  # training goes on until this file exists
    pause: float = 0.0

    def fit(self, train, validation, seed, progress):
        print(SECRET, flush=True)
        print(SECRET, file=sys.stderr, flush=True)
        epoch = 0
        while self.gate and not Path(self.gate).exists():
            epoch += 1
            progress(Step(f"{CORES.available()} cores waiting in {os.getpid()}", 0.5, epoch, 1 / epoch))
            time.sleep(0.02)
        time.sleep(self.pause)
        ACTS[self.act](train, progress)
        noise = np.random.default_rng(seed).normal(0, 5, train.targets.shape)  # so that seeds differ
        return super().fit(replace(train, targets=train.targets + noise), validation, seed, progress)


def _block(train, progress):
    progress(Step(f"blocked in {os.getpid()}", 0.0))
    # PyDLL keeps the interpreter's lock, as a compiled kernel does.
    if sys.platform == "win32":
        ctypes.PyDLL("kernel32").Sleep(300_000)
    else:
        ctypes.PyDLL(None).sleep(300)


def _swell(train, progress):
    held = np.ones(100_000_000)  # 800 MB
    time.sleep(60)
    return held


ACTS = {
    "fit": lambda *_: None,
    "block": _block,
    "swell": _swell,
    "overreach": lambda *_: np.ones(2**55),
    "exit": lambda *_: os._exit(7),
    "raise": lambda *_: {}[SECRET],
    "diverge": lambda train, _: train.decide(train.targets * np.nan),
}
