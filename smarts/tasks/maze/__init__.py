"""The maze task: a tabular agent in a gridworld, and the optimal values to compare it with."""
