"""Finds what a function can read besides its arguments, and guards it."""

from .state import State
from .walker import StandIn

__all__ = ["StandIn", "State"]
