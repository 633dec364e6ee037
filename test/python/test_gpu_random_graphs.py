"""Random graphs on PoCL. MGB_TEST_SEEDS=FIRST:END chooses other seeds."""

import pytest

from support.cases import Case, check_case, choose_seeds
from support.running import Gpu

GPUS = (
    Gpu(),
    Gpu(warp_size=64, max_threads=1024, grid_barrier=True),
    Gpu(warp_size=8, max_threads=64),
)


@pytest.mark.parametrize("seed", choose_seeds(range(40)))
@pytest.mark.parametrize("exact", [True, False], ids=["exact", "bounded"])
def test_random_graph(exact, seed):
    check_case(Case(seed, exact), GPUS[seed % len(GPUS)])
