"""A genetic algorithm, which knows about no task."""
