"""Experiments: repeated runs of each setting, and their statistics."""
