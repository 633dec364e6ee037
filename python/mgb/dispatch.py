"""The part of a call that runs only when C++ has no plan for its arguments."""

from typing import Any

from . import _core
from .foreign import Adapter
from .plan import leaves_of

Args = tuple[Any, ...]
Kwargs = dict[str, Any]


class Dispatcher(_core.Dispatcher):
    def _make_plan(self, args: Args, kwargs: Kwargs) -> _core.Plan:
        """Makes a plan for NumPy arguments, and remembers it if it can serve again."""
        raise NotImplementedError

    def _run_plan(self, plan: _core.Plan, args: Args, kwargs: Kwargs) -> Any:
        return plan.run(leaves_of((args, kwargs)))

    def _call_slowly(self, args: Args, kwargs: Kwargs) -> Any:
        adapter = Adapter()
        args, kwargs = _core.map_leaves(adapter.view, (args, kwargs))
        plan = self._find(args, kwargs) or self._make_plan(args, kwargs)
        leaves = leaves_of((args, kwargs))
        written = [leaves[register] for register in plan.written]
        adapter.check_writes(written)
        results = self._run_plan(plan, args, kwargs)
        adapter.note_writes(written)
        return _core.map_leaves(adapter.restore, results)
