"""Runs checks in processes of their own, within a limit of time."""

import multiprocessing
import time
import traceback


def attempt(function, *arguments):
    """Returns a traceback if the check fails."""
    try:
        function(*arguments)
    except Exception:
        return traceback.format_exc(limit=-3)
    return None


def run_checks(checks, options):
    """Runs (name, function, *arguments) side by side, and counts the failures."""
    deadline = time.monotonic() + options.seconds
    failures = 0
    with multiprocessing.get_context("spawn").Pool(options.jobs) as pool:
        for check, pending in [(x, pool.apply_async(attempt, x[1:])) for x in checks]:
            try:
                failure = pending.get(max(deadline - time.monotonic(), 0))
            except multiprocessing.TimeoutError:
                failure = "it crashed, hung, or was not reached in time"
            if failure:
                failures += 1
                print(f"FAILED {check[0]}\n{failure[:3000] if failures < 6 else ''}")
    print(f"{len(checks) - failures} of {len(checks)} checks passed")
    return failures
