"""Random graphs against NumPy, by way of linalg.

MGB_TEST_SEEDS=FIRST:END chooses other seeds.
"""

import re

import numpy as np
import pytest

from support import upstream
from support.cases import Case, choose_seeds
from support.printer import to_ir
from support.running import check
from support.upstream import FROM_LINALG, TO_LINALG

SEEDS = choose_seeds(range(30))
BATCH = 30
# The share of linalg ops that may stay, such as argmax or a fused concat.
MAY_STAY = {"operators": 0.1, "fusions": 0.5}

batches = pytest.mark.parametrize("start", SEEDS[::BATCH])
forms = pytest.mark.parametrize("form", TO_LINALG)


def make_cases(start):
    cases = {
        f"seed{seed}_{'exact' if exact else 'bounded'}": Case(seed, exact)
        for seed in range(start, min(start + BATCH, SEEDS.stop))
        for exact in (True, False)
    }
    for case in cases.values():
        case.overlap = None  # Only mgb's own entry points allow for that.
    return cases


def to_module(cases):
    return "".join(
        upstream.graph_with_entry(x.graph, name) for name, x in cases.items()
    )


def check_cases(cases, library, subtests):
    for name, case in cases.items():
        run = library.entry(case.graph, name)
        with subtests.test(name):
            for growth in case.growths:
                arrays = [np.array(x, order="C") for x in case.call(growth).arguments]
                check(case.graph, run, *arrays)


@batches
@forms
@pytest.mark.parametrize("maths", ["UPSTREAM", "UPSTREAM_WITH_MGB_MATHS"])
def test_through_upstream(start, form, maths, tmp_path, subtests):
    cases = make_cases(start)
    if maths == "UPSTREAM":  # It computes exp(x) - 1, which cancels near 0.
        cases = {k: x for k, x in cases.items() if "expm1" not in to_ir(x.graph)}
    linalg = upstream.transform(to_module(cases), *TO_LINALG[form])
    assert not re.search(r"(?<!')mgb\.", linalg)
    library = upstream.Library(linalg, getattr(upstream, maths), tmp_path)
    check_cases(cases, library, subtests)


@batches
@forms
def test_there_and_back(start, form, tmp_path, subtests):
    cases = make_cases(start)
    linalg = upstream.transform(to_module(cases), *TO_LINALG[form])
    back = upstream.transform(linalg, FROM_LINALG)
    assert back.count("linalg.generic") <= MAY_STAY[form] * linalg.count(
        "linalg.generic"
    )
    check_cases(cases, upstream.Library(back, upstream.MGB, tmp_path), subtests)
