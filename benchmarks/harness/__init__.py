"""Runs, checks, times and reports the suites."""
