"""The Tasks workspace, which shows any task in `smarts.tasks.registry`."""
