"""Finds what a function can read besides its arguments, and guards it."""

from .findings import StandIn
from .operators import OperatorWatch
from .state import State, Verdict

__all__ = ["OperatorWatch", "StandIn", "State", "Verdict"]
