"""Code from other fields, with awkward extents, types and layouts."""
