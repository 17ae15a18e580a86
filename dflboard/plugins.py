"""The classes from which a package builds its own template or method."""

from core.data.instances import Features
from core.data.task import Task
from core.methods.loop import GradientMethod, Training
from core.methods.method import Method, Situation
from core.options import Range
from core.predictors.descent import Gradient
from core.predictors.policy import Fit, Policy
from core.predictors.progress import Progress, Step
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.binding import Binding, Parameter, PerGroup
from core.problems.display import Display
from core.problems.problem import Problem
from core.problems.template import Setup, Template

__all__ = [
    "Binding",
    "Decisions",
    "Display",
    "Features",
    "Fit",
    "Gradient",
    "GradientMethod",
    "Method",
    "Outcome",
    "Parameter",
    "Parameters",
    "PerGroup",
    "Policy",
    "Problem",
    "Progress",
    "Range",
    "Setup",
    "Situation",
    "Step",
    "Task",
    "Template",
    "Training",
]
