"""The tasks: each defines an environment, its parameters and its metrics."""
