"""The lesson panel, with its three stages: predict, try and explain."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from smarts.lessons.lesson import Lesson
from smarts.lessons.progress import STAGES, LessonProgress
from smarts.ui.lessons.text import ChoiceList, PageArea, render_markup
from smarts.ui.widgets.basic import create_label, create_rich_label
from smarts.ui.widgets.commands import Callback, create_action, create_button
from smarts.ui.widgets.layout import STRETCH, create_column, create_panel, create_row

PREDICTION_LOCKED_NOTICE = "You have gone on to try it, so your prediction stands."
PREDICTION_MISSED_NOTICE = "It has already run, so it is too late to predict. Press Next to go on."


class LessonPanel(QWidget):
    visibility_changed = Signal(bool)
    progress_changed = Signal()
    finished = Signal(str)  # a lesson's title

    def __init__(self) -> None:
        super().__init__()
        self.progress: LessonProgress | None = None
        self._start_next_lesson: Callback | None = None
        self._homework: QWidget | None = None
        self.title = create_label(role="heading", wrap=True)
        self._stage_label = create_label(role="muted")
        self._pages = PageArea("Lesson")
        self._previous_action = create_action(
            self, "Previous", lambda: self._show_stage(self.stage - 1)
        )
        self._next_action = create_action(self, "Next", self._on_next)
        close_button = create_button(
            create_action(self, "Close the lesson", self.close_lesson), "flat", "×"
        )
        footer = create_row(
            self._stage_label,
            STRETCH,
            create_button(self._previous_action, "small"),
            create_button(self._next_action, "primary"),
        )
        self._stages = create_panel(create_column((self._pages, 1), footer))
        self._layout = create_column(
            create_row((self.title, 1), close_button), (self._stages, 1), margin=5
        )
        self.setLayout(self._layout)
        self.hide()

    @property
    def lesson(self) -> Lesson | None:
        return self.progress.lesson if self.progress else None

    @property
    def stage(self) -> int:
        return self.progress.stage if self.progress else 0

    def open_lesson(
        self,
        progress: LessonProgress,
        start_next_lesson: Callback | None,
        homework: QWidget | None = None,
    ) -> None:
        """Show the stage that `progress` is at, or `homework` in place of the stages."""
        self.progress = progress
        self._start_next_lesson = start_next_lesson
        self.title.setText(progress.lesson.title)
        self._set_homework_panel(homework)
        if not homework:
            self._show_stage(progress.stage)
        self.show()
        self.visibility_changed.emit(True)

    def close_lesson(self) -> None:
        self.progress = None
        self._set_homework_panel(None)
        self.hide()
        self.visibility_changed.emit(False)
        self.progress_changed.emit()

    def _set_homework_panel(self, homework: QWidget | None) -> None:
        if self._homework:
            self._homework.hide()
            self._homework.deleteLater()
        self._homework = homework
        self._stages.setVisible(not homework)
        if homework:
            self._layout.addWidget(homework, 1)
            homework.show()

    def update_progress(self, **changes: Any) -> None:
        if self.progress:
            self.progress = replace(self.progress, **changes)
            self.progress_changed.emit()

    def lock_prediction(self) -> None:
        """Lock the prediction, because stepping reveals the answer just as Next does."""
        if self.progress and not (self.progress.tried or self._homework):
            self.update_progress(tried=True)
            self._show_stage(self.stage)

    def _on_next(self) -> None:
        if self.stage + 1 < len(STAGES):
            self._show_stage(self.stage + 1)
        else:
            (self._start_next_lesson or self.close_lesson)()

    def _show_stage(self, stage: int) -> None:
        progress = self.progress
        if not progress:
            return
        lesson = progress.lesson
        is_tried = progress.tried or stage > 0
        self.update_progress(stage=stage, tried=is_tried)
        self.text = create_rich_label(
            render_markup(
                (lesson.predict, lesson.watch, _format_feedback(progress) + lesson.explain)[stage]
            )
        )
        widgets: list[QWidget] = [self.text]
        if stage == 0 and lesson.choices:
            choices = ChoiceList(lesson.choices, progress.prediction, self._on_prediction)
            choices.setEnabled(not is_tried)
            widgets.append(choices)
            if is_tried:
                notice = (
                    PREDICTION_LOCKED_NOTICE if progress.prediction else PREDICTION_MISSED_NOTICE
                )
                widgets.append(create_label(notice, "muted", wrap=True))
        self._pages.show_page(*widgets)
        self._stage_label.setText(f"{stage + 1}/{len(STAGES)} {STAGES[stage]}")
        self._previous_action.setEnabled(stage > 0)
        self._next_action.setEnabled(
            is_tried or progress.prediction is not None or not lesson.choices
        )
        is_last_stage = stage + 1 == len(STAGES)
        self._next_action.setText(
            ("Next lesson" if self._start_next_lesson else "Finish") if is_last_stage else "Next"
        )
        if is_last_stage:
            self.finished.emit(lesson.title)

    def _on_prediction(self, number: int) -> None:
        self.update_progress(prediction=number)
        self._next_action.setEnabled(True)


def _format_feedback(progress: LessonProgress) -> str:
    if progress.prediction is None:
        return ""
    lesson = progress.lesson
    prediction = lesson.choices[progress.prediction - 1].rstrip(".")
    if lesson.answer is None:
        return f"You predicted: {prediction}.\n\n"
    if lesson.answer == progress.prediction:
        return f"**Right:** {prediction}.\n\n"
    answer = lesson.choices[lesson.answer - 1].rstrip(".")
    return f"You predicted: {prediction}. **The answer:** {answer}.\n\n"
