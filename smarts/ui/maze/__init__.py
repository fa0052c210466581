"""The Mazes workspace."""
