"""What the importer raises besides `ValueError`, which is for an invalid model."""


class UnsupportedError(NotImplementedError):
    """The model is valid, but mgb cannot compile it."""
