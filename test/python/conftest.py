import os
import sys

import numpy as np
import pytest

from support.build import BUILD_DIR
from support.capi import Path
from support.devices import require_opencl
from support.running import LOWERINGS

sys.path.insert(0, str(BUILD_DIR / "python"))


def pytest_make_parametrize_id(val):
    if isinstance(val, np.dtype):
        return val.name
    return val.name.lower() if isinstance(val, Path) else None


@pytest.fixture(params=[Path.FUSED_AFFINE, Path.FUSED_VECTOR])
def path(request):
    """Each of the two lowerings."""
    return request.param


@pytest.fixture(params=Path)
def any_path(request):
    """Each of the two lowerings, and the unfused baseline."""
    return request.param


@pytest.fixture(params=LOWERINGS)
def lowering(request):
    """A path and a target."""
    return LOWERINGS[request.param]


@pytest.fixture
def opencl():
    """The name of the device that runs GPU kernels."""
    return require_opencl()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(autouse=True, scope="session")
def _own_cache_folder(tmp_path_factory):
    """No test, and no process that one starts, touches the user's cache."""
    os.environ["MGB_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _quiet_overflow():
    """References overflow and make NaNs on purpose."""
    with np.errstate(all="ignore"):
        yield
