"""Running a function in a process of its own."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

DEADLINE_SECONDS = 120


def in_new_process(function, *arguments):
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, *arguments).result()


def start_fork(function, *arguments):
    child = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    child.start()
    return child


def exit_code(child):
    """Zero if the child's function returned; None if it hung."""
    child.join(DEADLINE_SECONDS)
    code = child.exitcode
    child.kill()
    return code
