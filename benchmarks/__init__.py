"""Measures mgb against its peers. See docs/performance.md."""
