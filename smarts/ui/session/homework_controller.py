"""Connects a homework's questions to a workspace's run."""

from collections.abc import Callable
from functools import partial
from typing import Any

from smarts.lessons.answer_store import AnswerStore
from smarts.lessons.progress import LessonProgress
from smarts.simulation.scenario import Scenario
from smarts.simulation.timeline import Timeline
from smarts.ui.lessons.homework import HomeworkCallbacks, HomeworkPanel
from smarts.ui.lessons.panel import LessonPanel
from smarts.ui.session.homework_run_check import describe_run_status, describe_start_difference
from smarts.ui.session.session import Session
from smarts.ui.widgets.commands import Callback


class HomeworkController:
    """Owns the `HomeworkPanel`, and reports to it whether the run is valid for a reading."""

    def __init__(
        self,
        session: Session[Any],
        lesson_panel: LessonPanel,
        run_scenario: Callable[[AnswerStore, Scenario[Any]], object],
        show_metrics: Callback,
        start_homework: Callable[[AnswerStore], object],
        erase_answers: Callable[[AnswerStore, list[str]], object],
    ) -> None:
        self._session = session
        self._lesson_panel = lesson_panel
        self._run_scenario = run_scenario
        self._show_metrics = show_metrics
        self._start_homework = start_homework
        self._erase_answers = erase_answers
        self.panel: HomeworkPanel | None = None
        self._start_difference: str | None = None  # None until the worker has compared the starts
        lesson_panel.visibility_changed.connect(self._on_lesson_visibility_changed)

    @property
    def reading_metric(self) -> str:
        """The metric that the current question asks for, or an empty string."""
        return self.panel.reading_metric if self.panel else ""

    @property
    def step_count(self) -> int:
        """The step at which readings are taken, or 0 if no homework is open."""
        return self.panel.answer_store.lesson.steps if self.panel else 0

    def load_questions(self, progress: LessonProgress) -> None:
        """Set `panel` to the questions of `progress.lesson`, or to None if it has none."""
        if not progress.lesson.questions:
            self.panel = None
            return

        def submit_job(job: Callable[[], Any], on_done: Callable[[Any], object]) -> None:
            """Call `on_done` only if this homework is still open when `job` finishes."""
            self._session.runner.submit_job(
                job, lambda result: panel is self.panel and on_done(result)
            )

        answer_store = AnswerStore(
            progress.lesson, progress.student, progress.answers, progress.former_names
        )
        callbacks = HomeworkCallbacks(
            submit_job=submit_job,
            run_scenario=partial(self._run_scenario, answer_store),
            show_metrics=self._show_metrics,
            rename_student=self._start_homework,
            erase_answers=partial(self._erase_answers, answer_store),
        )
        panel = HomeworkPanel(answer_store, progress.stage, callbacks)
        panel.changed.connect(self.store_answers)
        self.panel = panel

    def store_answers(self) -> None:
        """Copy the answers into the lesson's progress, so that a saved run is portable."""
        if self.panel:
            answer_store = self.panel.answer_store
            self._lesson_panel.update_progress(
                stage=self.panel.page_index,
                answers=answer_store.answers,
                former_names=answer_store.former_names,
            )

    def check_run_start(self, timeline: Timeline[Any]) -> None:
        """Have the worker compare the start of `timeline` with that of the student's run."""

        def store_difference(difference: str) -> None:
            self._start_difference = difference
            self._session.runner.request_snapshot()

        self._start_difference = None
        if self.panel:
            self.panel.show_run_status("", "")
            self._session.runner.submit_job(
                partial(describe_start_difference, timeline, self.panel.answer_store),
                store_difference,
            )

    def update_run_status(self, is_over: bool) -> None:
        status = self._session.primary_status
        if self.panel and status and self._start_difference is not None:
            self.panel.show_run_status(
                *describe_run_status(status, self._start_difference, self.step_count, is_over)
            )

    def _on_lesson_visibility_changed(self, is_visible: bool) -> None:
        if not is_visible:
            self.panel = None
