"""Widgets and dialogs for lessons, homework and grading."""
