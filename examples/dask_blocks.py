"""A compiled function pickles, so Dask's workers can run it on each block."""

import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster

import mgb


@mgb.jit
def softmax(x):
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


if __name__ == "__main__":
    x = np.random.default_rng(0).random((2500, 256), np.float32)
    blocks = da.from_array(x, chunks=(1000, -1))
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster),
    ):
        result = blocks.map_blocks(softmax, dtype=x.dtype).compute()
    np.testing.assert_allclose(result, softmax.__wrapped__(x), rtol=1e-5)
    print(f"softmax of {blocks.npartitions} blocks on 2 workers matches NumPy")
