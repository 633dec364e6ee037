"""A workload at one size, with its data in files that every contender can read."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..suites import load_suite
from ..suites.workload import Array, Workload
from .reference import Expected, reference


class Cell(NamedTuple):
    suite: str
    name: str
    size: int

    @property
    def workload(self) -> Workload:
        return load_suite(self.suite)[self.name]


class Case(NamedTuple):
    cell: Cell
    argument_files: list[Path]
    expected_files: list[Expected]  # With a path in place of the values.
    bytes_moved: int  # Read plus written.

    def arguments(self) -> list[Array]:
        """A new copy."""
        return [np.load(path) for path in self.argument_files]

    def expected(self) -> list[Expected]:
        return [
            x._replace(values=np.asarray(np.load(x.values, mmap_mode="r")))
            for x in self.expected_files
        ]


def write_case(cell: Cell, folder: Path) -> Case:
    def save(name: str, array: Array) -> Path:
        path = folder / f"{name}.npy"
        np.save(path, array)
        return path

    arguments = cell.workload.inputs(cell.size)
    expected = reference(cell.workload, arguments)
    return Case(
        cell,
        [save(f"argument{i}", x) for i, x in enumerate(arguments)],
        [
            x._replace(values=save(f"result{i}", np.asarray(x.values, order="C")))
            for i, x in enumerate(expected)
        ],
        sum(x.nbytes for x in arguments)
        + sum(x.values.size * x.dtype.itemsize for x in expected),
    )
