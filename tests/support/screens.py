"""Checking that a window fits a screen."""

WIDTH, HEIGHT = 1093, 550  # 1366 × 768 at 125%, minus a task bar and a title bar


def assert_fits(window, width=WIDTH, height=HEIGHT):
    min_size = window.minimumSizeHint()
    assert min_size.width() <= width
    assert min_size.height() <= height
