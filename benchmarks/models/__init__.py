"""Whole models under `torch.compile`: mgb against Inductor. See docs/pytorch.md."""
