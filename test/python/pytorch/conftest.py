import importlib.util

# These tests import PyTorch, which only `make test-frameworks` has.
collect_ignore_glob = [] if importlib.util.find_spec("torch") else ["test_*.py"]
