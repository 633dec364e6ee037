"""The soak and its shrinker, on faults that are planted."""

import signal
from dataclasses import replace

import pytest

from on_demand import soak
from support import graph as ops
from support.capi import Executable
from support.cases import Case
from support.compilers import COMPILERS
from support.printer import to_ir
from support.shrinker import shrink
from support.trials import Fence


def operators(trial):
    return [node for node in trial.graph.body if isinstance(node, ops.Value)]


def large_trials():
    trials = (Case(seed, exact=True).trial() for seed in range(1000))
    return (trial for trial in trials if len(operators(trial)) >= 20)


def subtracting(graph, examples):
    """A compiler that takes each sum for a difference."""
    ir = to_ir(graph).replace("Elemwise add", "Elemwise sub")
    return Executable(ir, examples=examples)


def gives_wrong_result(trial):
    try:
        trial.run(subtracting)
    except AssertionError:
        return True
    return False


def test_a_wrong_mode_shrinks_to_its_operator():
    trial = next(filter(gives_wrong_result, large_trials()))
    small = shrink(replace(trial, fence=Fence.AFTER), gives_wrong_result)
    assert [node.mode for node in operators(small)] == ["add"]
    assert gives_wrong_result(small)
    assert not any((small.graph.buffer_form, small.is_specialised, small.fence))
    assert "?" not in to_ir(small.graph)


@pytest.mark.parametrize("kind", [ops.Gather, ops.Concat, ops.SetSubtensor, ops.Reduce])
def test_a_fault_of_two_operators_keeps_both_and_stays_valid(kind):
    def fails(trial):
        return any(
            isinstance(operand, kind)
            for node in operators(trial)
            if isinstance(node, ops.Elemwise)
            for operand in node.operands
        )

    small = shrink(next(filter(fails, large_trials())), fails)
    assert [type(node) for node in operators(small)] == [kind, ops.Elemwise]
    small.run(COMPILERS["affine"]["fused"])


class Crash:
    def run(self, compiler):
        signal.raise_signal(signal.SIGKILL)


def test_the_soak_outlives_a_crash():
    runner = soak.Runner()
    trial, variant = soak.choose(0, "vector")
    try:
        assert runner.run(trial, "vector", variant) is None
        assert runner.run(Crash(), "vector", variant).summary == "Killed"
        assert runner.run(trial, "vector", variant) is None
    finally:
        runner.stop()
