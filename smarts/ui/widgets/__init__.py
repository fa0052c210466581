"""Generic widgets, which depend on no workspace or task."""
