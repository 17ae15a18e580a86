"""The tests that every built-in template and method passes, for a plug-in to run on its own. They need pytest.

Subclass `TemplateContract` or `MethodContract` in a test file, under a name that starts with `Test`.
"""

import pytest

from dflboard.shadowing import require_own

require_own("core")
pytest.register_assert_rewrite("dflboard.testing.methods", "dflboard.testing.templates")

from dflboard.testing.cases import Case, batch  # noqa: E402
from dflboard.testing.methods import MethodContract  # noqa: E402
from dflboard.testing.small_studies import example_tasks  # noqa: E402
from dflboard.testing.templates import TemplateContract  # noqa: E402

__all__ = ["Case", "MethodContract", "TemplateContract", "batch", "example_tasks"]
