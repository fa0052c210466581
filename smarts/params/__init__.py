"""Parameter declarations, which drive validation, dialogs, `--set`, files and the docs."""
