"""Importing LightGBM without scikit-learn, which it loads only for classes that we do not use.

That takes a second, which is longer than most studies' trees take to grow.
"""

import platform
import sys
import threading
from functools import cache
from types import ModuleType

from core.errors import InputError

# On ARM, LightGBM must load scikit-learn first, since each brings a copy of OpenMP (LightGBM's issue 6509).
_ANY_ORDER_WORKS = platform.machine() in ("x86_64", "AMD64")


@cache
def import_lightgbm() -> ModuleType:
    """Return the LightGBM module, or raise an `InputError` that says which system library it lacks.

    A copy without scikit-learn is kept private, so that a user's own `import lightgbm` still gets all of it.
    """
    # In a server, the threads of other pages may be importing too.
    is_alone = threading.current_thread() is threading.main_thread()
    is_private = _ANY_ORDER_WORKS and is_alone and not {"lightgbm", "sklearn"} & sys.modules.keys()
    if is_private:
        sys.modules["sklearn"] = None  # type: ignore[assignment]  # which makes its import fail
    try:
        import lightgbm
    except OSError as error:
        raise InputError(
            "Boosted trees need the system's OpenMP library. Install it, as with `apt-get install libgomp1` or "
            f"`brew install libomp`. LightGBM could not be loaded: {error}",
            code="unavailable",
        ) from None
    finally:
        for name in list(sys.modules) if is_private else ():
            if name.partition(".")[0] in ("lightgbm", "sklearn"):
                del sys.modules[name]
    return lightgbm
