"""Find which way of training a predictor gives the best decisions on your data, then make them.

`run_study` runs a study in this process, and `run_suite` many. `problem`, `solve`, `regret` and `dflboard.torch` are
for your own training loop. The classes are for packages that add a template or a method, and `dflboard.testing` tests
those.
"""

from typing import Any

import lazy_loader

from dflboard.shadowing import require_own

# The names of `__init__.pyi` are imported on first use, so that the command starts quickly.
_import_name, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    require_own("core")
    return _import_name(name)
