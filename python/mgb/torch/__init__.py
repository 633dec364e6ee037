"""`torch.compile(model, backend="mgb")`. See docs/pytorch.md."""

from .compiler import backend
from .report import GraphReport, Left, Report

__all__ = ["GraphReport", "Left", "Report", "backend"]
