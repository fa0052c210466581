"""Checks whether the displayed run is the one from which a homework's readings are taken."""

from typing import Any

from smarts.lessons.answer_store import AnswerStore
from smarts.simulation.timeline import Timeline
from smarts.ui.session.rewind import TimelineStatus

RERUN_HINT = "Press “Run it for this reading”."


def describe_start_difference(timeline: Timeline[Any], answer_store: AnswerStore) -> str:
    """Return how the start of `timeline` differs from the student's run, or an empty string.

    Call in the worker thread.
    """
    expected = answer_store.lesson.scenario.start(answer_store.seed)
    model = timeline.model
    start = timeline.start
    if model.seed != expected.seed:
        return "has another seed than yours"
    if start.step or start.edit_count or (model.changes and not timeline.now.edit_count):
        return "cannot be checked from its start"
    if model.scenario.as_dict() != expected.scenario.as_dict():
        return "has other parameters or another map"
    return ""


def describe_run_status(
    status: TimelineStatus, difference: str, reading_step: int, is_over: bool
) -> tuple[str, str]:
    """Return a message for the student, and the style role of its label."""
    if not difference and status.edit_count:
        difference = "has been changed or edited"
    if not difference and status.step > reading_step:
        difference = f"has gone past step {reading_step:,}"
    if difference:
        return f"Do not read from this run: it {difference}. {RERUN_HINT}", "notice"
    if status.step < reading_step and not is_over:
        return f"The reading is taken at step {reading_step:,}, which is still to come.", "muted"
    return f"This is your own run, at step {status.step:,}. Take your reading now.", "heading"
