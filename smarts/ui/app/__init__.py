"""Application startup and the main window."""
