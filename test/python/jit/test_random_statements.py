"""Random programs that write through views, against NumPy running the same source."""

import os

import pytest

import mgb
from support.jitting import assert_same
from support.statements import Program

FIRST, END = map(int, os.environ.get("MGB_TEST_SEEDS", "0:60").split(":"))


@pytest.mark.parametrize("seed", range(FIRST, END))
def test_random_statements(seed):
    program = Program(seed)
    print(program.source)
    function = program.function()
    compiled = mgb.jit(function)
    # Later calls reuse the plan, so they show what the trace has wrongly kept.
    for data in (1, 2):
        ours, theirs = program.arguments(data), program.arguments(data)
        assert_same(compiled(*ours), function(*theirs))
        assert_same(ours, theirs)
