"""Seeds and saved files give the same runs as when they were released."""

import json
from pathlib import Path

import pytest

from tests.regression.runs import build_runs

PINNED_RESULTS = json.loads(Path(__file__).with_name("figures.json").read_text("utf-8"))
RUNS = build_runs()


def assert_matches_pinned(actual, pinned, context):
    """Assert that `actual` contains `pinned`. It may have more keys, such as a new column."""
    if not isinstance(pinned, dict):
        assert actual == pinned, context
    elif "close" in pinned:
        assert actual["close"] == pytest.approx(pinned["close"], rel=1e-9, abs=1e-11), context
    else:
        for name, value in pinned.items():
            assert_matches_pinned(actual[name], value, f"{context}: {name}")


@pytest.mark.parametrize("name", PINNED_RESULTS)
def test_a_run_matches_its_pinned_result(name):
    assert_matches_pinned(RUNS[name](), PINNED_RESULTS[name], name)
