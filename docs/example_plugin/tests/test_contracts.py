import numpy as np
import pytest
from dflboard_example.workload import Workload

from dflboard.testing import Case, MethodContract, TemplateContract, batch


class TestWorkload(TemplateContract):
    @pytest.fixture
    def cases(self):
        pay = np.random.default_rng(0).normal(1, 1, 15)
        return [Case(Workload(hours=2.5), batch([4, 7, 4], per_instance={"hours": 2.5}, pay=pay))]


class TestRidge(MethodContract):
    methods = ({"name": "ridge"},)
