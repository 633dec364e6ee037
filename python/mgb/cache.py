"""What the process's caches hold, and what they have done."""

from typing import NamedTuple

from . import _core


class CacheInfo(NamedTuple):
    compiles: int
    memory_hits: int
    disk_hits: int
    evictions: int
    executables: int
    code_bytes: int
    pooled_bytes: int  # Freed results and workspaces that wait to be used again.


def cache_info() -> CacheInfo:
    """Counts since the process began. A call that reuses a plan counts nowhere."""
    return CacheInfo(*_core.cache_info(), _core.pooled_bytes())


def clear_cache() -> None:
    """Frees idle memory, and code that no function holds. The disk cache stays."""
    _core.clear_cache()
    _core.empty_pool()
