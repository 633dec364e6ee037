"""The registry of traced functions, against the docs and the tests."""

import test_compositions
import test_functions

import mgb
from mgb.tracing import catalogue
from mgb.tracing.registry import IMPLEMENTATIONS
from support.build import SOURCE_DIR
from support.jitting import numbers


def test_the_docs_list_what_is_supported():
    page = (SOURCE_DIR / "docs" / "numpy.md").read_text()
    advice = "paste in what `python -m mgb.tracing.catalogue` prints"
    assert f"\n\n{catalogue.table()}\n\n" in page, advice


def test_every_function_is_tested(monkeypatch):
    reached = set()

    def recording(function, implementation):
        return lambda *args, **kwargs: (
            reached.add(function) or implementation(*args, **kwargs)
        )

    for function, implementation in IMPLEMENTATIONS.items():
        monkeypatch.setitem(
            IMPLEMENTATIONS, function, recording(function, implementation)
        )
    tables = test_functions.EXACT, test_functions.STATISTICS
    for table in (*tables, test_compositions.EXACT, test_compositions.CLOSE):
        for function in table.values():
            mgb.jit(function, pure=True).ir(numbers(2, 3, 4))
    # Those that write are tested with mutation.
    missed = {function.__name__ for function in IMPLEMENTATIONS.keys() - reached}
    assert missed == {"at", "can_cast", "copyto", "fill_diagonal", "setitem", "sort"}
