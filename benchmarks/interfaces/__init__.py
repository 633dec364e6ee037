"""Each kind of operator through each way of calling mgb. See docs/performance.md."""
