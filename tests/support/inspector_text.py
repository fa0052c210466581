"""Reads the tooltips and equations that the critter inspector displays."""

import re

import pytest
from PySide6.QtGui import QTextDocumentFragment


def get_cell_tooltip(grid, line, column):
    centre = grid.get_cell_rect(line, column).center()
    return grid.get_tooltip_text(centre.x(), centre.y())


def parse_last_number(text):
    """Return the number after the last `= ` in `text`."""
    return float(text.rpartition("= ")[2].replace("−", "-").replace(",", ""))


def verify_equations(markup):
    """Assert that each expression in `markup` evaluates to the result on the following line.

    Return those results.
    """
    lines = QTextDocumentFragment.fromHtml(markup).toPlainText().splitlines()
    indices = [index for index, line in enumerate(lines) if re.match(r"= .*[×/]", line)]
    results = [parse_last_number(lines[index + 1]) for index in indices]
    for index, result in zip(indices, results, strict=True):
        expression = lines[index][2:].translate(str.maketrans({"×": "*", "−": "-", ",": None}))
        assert eval(expression) == pytest.approx(result, rel=0.02, abs=1e-5)
    return results
