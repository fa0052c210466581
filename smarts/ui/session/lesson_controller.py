"""Keeps a workspace's lesson panel and controls in step with the lesson of its current run."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from smarts.errors import InputError
from smarts.lessons.answer_store import AnswerStore
from smarts.lessons.lesson import Lesson, fold_text
from smarts.lessons.progress import LessonProgress
from smarts.simulation.base import Simulation
from smarts.simulation.scenario import Scenario
from smarts.storage.archive import open_archive
from smarts.ui.lessons.panel import LessonPanel
from smarts.ui.plots.plot_row import PlotRow
from smarts.ui.session.autosave import delete_orphaned_autosaves
from smarts.ui.session.backups import delete_backups
from smarts.ui.session.controls import CountField, SpeedControl
from smarts.ui.session.homework_controller import HomeworkController
from smarts.ui.session.session import SavableTimeline, Session
from smarts.ui.session.tab import MainWindowBase
from smarts.ui.session.tools import ToolStrip


class LessonHost(Protocol):
    """The part of `Workspace` that lessons use."""

    session: Session[Any]
    lesson_panel: LessonPanel
    speed: SpeedControl
    steps_field: CountField
    plots: PlotRow[Any]
    tools: ToolStrip

    @property
    def main_window(self) -> MainWindowBase: ...
    def open_document(self, create_model: Callable[[], Any], /) -> None: ...
    def advance_model(self, model: Any, steps: int) -> str | None: ...
    def reset_view(self, params: Any) -> None: ...
    def prepare_lesson_view(self, lesson: Lesson) -> None: ...
    def set_manual_control(self, is_enabled: bool) -> None: ...
    def show_metrics(self) -> None: ...
    def request_missing_learners(self) -> None: ...


class LessonController:
    """Starts and resumes lessons. The progress is stored on the timeline, and saved with it."""

    def __init__(self, host: LessonHost) -> None:
        self._host = host
        self._panel = host.lesson_panel
        self._timeline: SavableTimeline[Any] | None = None  # the run that the panel belongs to
        self._controls_before_lesson: tuple[float, str] | None = None  # speed and step count
        self.homework = HomeworkController(
            host.session,
            host.lesson_panel,
            self._run_homework_scenario,
            host.show_metrics,
            self.start_homework,
            self._erase_answers,
        )
        self._panel.progress_changed.connect(self._store_progress)
        self._panel.finished.connect(lambda title: host.main_window.lessons.mark_finished(title))

    @property
    def is_step_only(self) -> bool:
        """Whether the open lesson disables every run command except Step."""
        lesson = self._panel.lesson
        return bool(lesson and not lesson.run)

    @property
    def is_diagnostic_hidden(self) -> bool:
        lesson = self._panel.lesson
        return bool(lesson and not lesson.diagnosis)

    def start_lesson(self, progress: LessonProgress, seed: int | None = None) -> None:
        """Open the scenario of `progress.lesson` as a new document."""

        def create_model() -> Simulation[Any, Any]:
            model: Simulation[Any, Any] = progress.lesson.scenario.start(seed)
            model._set_attributes(lesson_progress=progress)
            return model

        self._host.open_document(create_model)

    def start_homework(self, answer_store: AnswerStore) -> None:
        """Open the homework of `answer_store` with its student's seed and answers."""
        answer_store.save_homework()
        progress = LessonProgress(
            answer_store.lesson,
            student=answer_store.student,
            answers=answer_store.answers,
            former_names=answer_store.former_names,
        )
        self.start_lesson(progress, answer_store.seed)
        self._host.request_missing_learners()

    def _erase_answers(self, answer_store: AnswerStore, former_names: list[str]) -> None:
        """Delete the student's answers and runs, and open the scenario without the homework.

        A run contains answers even without its `lesson_progress`: its metrics are the readings,
        and its params may be the answer to a challenge.
        """
        lesson = answer_store.lesson
        seeds = set(map(lesson.derive_seed, answer_store.delete_answers(former_names)))
        folded_names = set(map(fold_text, [answer_store.student, *former_names]))
        session = self._host.session

        def is_student_timeline(timeline: SavableTimeline[Any]) -> bool:
            progress = timeline.lesson_progress
            return timeline.model.seed in seeds or bool(
                progress
                and fold_text(progress.lesson.title) == fold_text(lesson.title)
                and fold_text(progress.student) in folded_names
            )

        def is_student_file(path: Path) -> bool:
            with suppress(InputError), open_archive(path) as archive:
                return (
                    archive.kind == lesson.scenario.KIND and archive.get_value("seed", int) in seeds
                )
            return False

        def delete_runs() -> None:
            session.document.discard_content(is_student_timeline)
            delete_backups(is_student_file)
            delete_orphaned_autosaves(is_student_file)

        session.runner.pause_run()
        self._panel.close_lesson()
        session.runner.submit_job(delete_runs)
        self._host.open_document(lesson.scenario.start)

    def on_document_replaced(self, is_restored: bool) -> None:
        """Continue, open or close the lesson, according to the new timeline's progress."""
        timeline = self._host.session.timeline
        previous_timeline = self._timeline
        self._timeline = timeline
        is_same_document = (
            not previous_timeline or previous_timeline.document_key is timeline.document_key
        )
        progress = timeline.lesson_progress
        open_lesson = self._panel.lesson
        is_same_lesson = progress and open_lesson and open_lesson.text == progress.lesson.text
        if is_same_lesson and (is_restored or is_same_document):
            self._store_progress()  # restoring a run must not undo a prediction
        else:
            if not is_same_document:
                self._reset_controls()
                self._host.reset_view(timeline.model.params)
            if progress:
                self._open_lesson(progress)
            else:
                self._panel.close_lesson()
        self.homework.check_run_start(timeline)

    def _reset_controls(self) -> None:
        """Undo the previous lesson's settings, and restore the user's speed and step count."""
        if self._controls_before_lesson:
            speed, step_count_text = self._controls_before_lesson
            self._host.speed.set_speed(speed)
            self._host.steps_field.setText(step_count_text)
            self._controls_before_lesson = None
        self._host.set_manual_control(False)

    def _open_lesson(self, progress: LessonProgress) -> None:
        host = self._host
        lesson = progress.lesson
        catalog = host.main_window.lessons
        catalog.hide()
        if not self._controls_before_lesson:
            self._controls_before_lesson = host.speed.get_speed(), host.steps_field.text()
        host.speed.set_speed(lesson.speed)
        host.steps_field.show_value(lesson.steps)
        self.homework.load_questions(progress)
        self._panel.open_lesson(
            progress, catalog.get_next_lesson_starter(lesson.title), self.homework.panel
        )
        self.homework.store_answers()
        for plot_index, chart_name in enumerate(lesson.plots):
            host.plots.select_chart(plot_index, chart_name)
        host.prepare_lesson_view(lesson)
        host.tools.set_editing(False)  # otherwise "click a critter" would paint
        host.set_manual_control(lesson.drive)

    def _store_progress(self) -> None:
        if self._timeline:
            self._timeline.lesson_progress = self._panel.progress
            self._host.session.runner.request_snapshot()

    def _run_homework_scenario(self, answer_store: AnswerStore, scenario: Scenario[Any]) -> None:
        """Run `scenario` unthrottled from the student's seed, for the homework's step count."""
        host = self._host
        lesson = answer_store.lesson

        def start_run() -> None:
            host.prepare_lesson_view(replace(lesson, plan=""))  # otherwise the planner would run
            host.session.start_run(host.advance_model, lesson.steps, unthrottled=True)

        host.session.replace_model(partial(scenario.start, answer_store.seed), on_done=start_run)
