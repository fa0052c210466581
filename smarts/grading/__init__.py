"""Grading a class: finding submissions, identifying their submitters, and reporting marks."""
