"""`mgb.compile`: a function of IR text, called on arrays."""

import math
from typing import Any, Literal, get_args

import numpy as np

from . import _core
from .devices import find_device
from .dispatch import Args, Dispatcher, Kwargs
from .explain import Explanation
from .foreign import Adapter
from .graph import bits_of
from .layout import DType, Layout, is_view, is_writeable
from .options import Options
from .plan import Form, Recipe, Tape

# In the order of `MgbStage`.
Stage = Literal["operators", "fused", "loops", "llvm", "assembly"]


class CompiledFunction(Dispatcher):
    """Takes the function's arguments in order, and gives its result, a tuple of its
    results, or None."""

    __slots__ = ("_general", "_options", "_text")

    def __init__(self, text: str, options: Options) -> None:
        super().__init__()
        self._text = text
        self._options = options
        self._general = options.source(text).compile()

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledFunction, (self._text, self._options)

    def ir(self, *args: Any, stage: Stage = "operators") -> str:
        """The function at one stage of its compilation, for `args` if there are any."""
        if stage not in get_args(Stage):
            raise ValueError(f"unknown stage {stage!r}: choose from {get_args(Stage)}")
        return self._source_for(args).print(get_args(Stage).index(stage))

    def explain(self, *args: Any) -> Explanation:
        return Explanation.of(self._source_for(args))

    def _source_for(self, args: Args) -> _core.Source:
        views = tuple(map(Adapter().view, args))
        tensors = self._bind(views, Tape(len(args))) if args else []
        return self._options.on(find_device(list(views))).source(self._text, tensors)

    def _bind(self, args: Args, tape: Tape) -> list[_core.Tensor]:
        parameters = self._general.parameters
        if len(args) != len(parameters):
            raise TypeError(
                f"the function takes {len(parameters)} arguments, "
                f"but was given {len(args)}"
            )
        tensors = []
        for register, (dtype, is_scalar, is_written) in enumerate(parameters):
            argument = args[register]
            if is_scalar:
                tensors.append(_bind_scalar(argument, dtype, register, tape))
                continue
            if not is_view(argument):
                kind = type(argument).__name__
                raise TypeError(f"argument {register} must be an array, not {kind}")
            if is_written and not is_writeable(argument):
                raise ValueError(f"argument {register} is written, but is read-only")
            tensors.append(_core.Tensor(argument.dtype, *Layout.of(argument), register))
        return tensors

    def _make_plan(self, args: Args, kwargs: Kwargs) -> _core.Plan:
        if kwargs:
            raise TypeError("a function compiled from text takes no keywords")
        tape = Tape(len(args))
        tensors = self._bind(args, tape)
        layouts = [Layout.of(x) for x in args if is_view(x)]
        device = find_device(list(args))
        executable = self._general
        if device or any(1 in x.shape or not x.is_row_major for x in layouts):
            executable = self._options.on(device).source(self._text, tensors).compile()

        shapes = executable.result_shapes(tensors)
        results = range(tape.next_register, tape.next_register + len(shapes))
        returned = (
            results[0] if len(results) == 1 else tuple(results) or tape.constant(None)
        )
        parameters = enumerate(executable.parameters)
        plan = _core.Plan(
            Recipe(
                executable,
                tensors,
                tape,
                [Form()] * len(shapes),
                returned,
                written=[
                    register for register, (*_, is_written) in parameters if is_written
                ],
                work=sum(map(math.prod, shapes + [layout.shape for layout in layouts])),
                device=device,
                has_externals="mgb.extern" in self._text,
            )
        )
        self._remember(args, kwargs, plan)
        return plan


def _bind_scalar(number: Any, dtype: DType, register: int, tape: Tape) -> _core.Tensor:
    is_array = type(number) is np.ndarray and (number.shape, number.dtype) == (
        (),
        dtype,
    )
    is_number = _core.is_number(number) or type(number) is bool
    is_lossy = dtype.kind in "iub" and np.asarray(number).dtype.kind not in "iub"
    if not (is_array or is_number) or is_lossy:
        raise TypeError(
            f"argument {register} must be a number of type {dtype}, not {number!r}"
        )
    # An `index` may decide the results' shapes.
    if dtype == np.int64:
        tape.require(int, (register,), int(number))
    return _core.Tensor(dtype, (), (), register, bits_of(number, dtype))


def compile(
    text: str,
    *,
    function: str | None = None,
    device: str | None = None,
    backend: str | None = None,
) -> CompiledFunction:
    """Compiles a function of mgb IR. Name it if `text` has more than one."""
    return CompiledFunction(text, Options(device, backend, function=function))
