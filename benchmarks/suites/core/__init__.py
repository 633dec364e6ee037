"""Common fusions of machine learning and numerical code."""
