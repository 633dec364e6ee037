"""Chooses CPU schedules, and edits them so that small arrays reach every path."""

import re

from .tools import mgb_opt

_SCHEDULE = re.compile(r"#mgb\.schedule<(.*?)>")


def scheduled(ir, target=None):
    flags = f"--mgb-set-target=target={target or 'native'}", "--mgb-fuse"
    return mgb_opt(ir, *flags, "--mgb-schedule")


def schedules_of(ir):
    return _SCHEDULE.findall(ir)


def _with(schedule, **fields):
    for name, value in fields.items():
        schedule = re.sub(rf", {name} = (\[.*?\]|\w+)", "", schedule)
        schedule += "" if value is None else f", {name} = {value}"
    return schedule


def _edit(ir, change):
    return _SCHEDULE.sub(lambda match: f"#mgb.schedule<{change(match[1])}>", ir)


def as_if_large(ir):
    """Streams, prefetches and threads, whatever the size."""
    fields = {"stream_size": 1, "prefetch": "true", "task_size": 64, "serial_size": 0}
    return _edit(ir, lambda schedule: _with(schedule, **fields))


def with_split_rows(ir):
    """Splits every row, in several batches."""

    def split(schedule):
        fields = {"batch_size": 4096, "staged": None, "max_row": None}
        if schedule.startswith("column"):
            return _with(schedule, **fields, tile=256, block=3)
        return _with(schedule, **fields) if schedule.startswith("row") else schedule

    # A fusion of empty arrays may have no sweep to split.
    has_empty_array = re.search(r"[<x]0x", ir)
    return as_if_large(ir) if has_empty_array else _edit(as_if_large(ir), split)
