"""Random graphs on PoCL. MGB_TEST_SEEDS=FIRST:END chooses other seeds."""

import pytest

from support.cases import Case, check_case, choose_seeds
from support.running import GPUS


@pytest.mark.parametrize("seed", choose_seeds(range(40)))
@pytest.mark.parametrize("exact", [True, False], ids=["exact", "bounded"])
def test_random_graph(exact, seed):
    check_case(Case(seed, exact), GPUS[seed % len(GPUS)])
