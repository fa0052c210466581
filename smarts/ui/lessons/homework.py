"""The panel with a homework's questions."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

from smarts.errors import InputError, format_count, quote_value
from smarts.experiments.run_metrics import format_metric
from smarts.lessons.answer_store import AnswerStore
from smarts.lessons.answers import RawAnswer
from smarts.lessons.scoring import build_challenge_scenario, measure_question
from smarts.simulation.scenario import Scenario
from smarts.ui.lessons.answer_editors import create_answer_editor
from smarts.ui.lessons.name_dialog import ask_to_correct
from smarts.ui.lessons.text import PageArea, render_markup
from smarts.ui.widgets.basic import (
    ComboBox,
    create_label,
    create_rich_label,
    make_shrinkable,
    set_accessibility,
)
from smarts.ui.widgets.commands import (
    Callback,
    ask_question,
    create_action,
    create_button,
    create_message_box,
)
from smarts.ui.widgets.file_dialogs import show_save_dialog
from smarts.ui.widgets.layout import STRETCH, LayoutItem, create_column, create_row

STORAGE_NOTICE = (
    "Your answers are kept on this computer as you type. "
    "When you have finished, press Hand in, and send your instructor the file that it writes."
)
ERASE_PROMPT = (
    "Erase your answers from this computer, so that the next person at this login cannot open "
    "them? Your runs of this homework go too. Hand in first. "
    "Files that you have saved or handed in stay as they are."
)
OUTDATED_NOTICE = "This question or your world has changed since you answered. Check your answer."


class HomeworkCallbacks(NamedTuple):
    """The workspace operations that `HomeworkPanel` uses."""

    submit_job: Callable[[Callable[[], Any], Callable[[Any], object]], object]  # to the worker
    run_scenario: Callable[[Scenario[Any]], object]  # with the student's seed and the step count
    show_metrics: Callable[[], object]
    rename_student: Callable[[AnswerStore], object]
    erase_answers: Callable[[list[str]], object]  # also under these former names


class HomeworkPanel(QWidget):
    """Page 0 is the introduction, and the others are the questions."""

    changed = Signal()  # an answer, or the page

    def __init__(
        self, answer_store: AnswerStore, page_index: int, callbacks: HomeworkCallbacks
    ) -> None:
        super().__init__()
        self.answer_store = answer_store
        self._callbacks = callbacks
        self._lesson = answer_store.lesson
        self._run_status = ("", "")
        self._trial_results: dict[str, tuple[str, str]] = {}  # of Try it, by `_trial_key`
        self._page_selector = set_accessibility(
            make_shrinkable(ComboBox()), "Question", "Go to any question."
        )
        self._page_selector.addItems(["Introduction", *[""] * len(self._lesson.questions)])
        self._page_selector.setMaxVisibleItems(20)
        self._pages = PageArea("Homework")
        self._count_label = create_label(role="muted")
        # These two are outside the scroll area, so that they are always visible.
        self._message_label = create_label(wrap=True)
        self._error_label = create_label(wrap=True)
        self._confirm_button = create_button(
            create_action(self, "It is still right", self._confirm_answer), "small"
        )
        self._previous_action = create_action(
            self, "Previous", lambda: self._page_selector.setCurrentIndex(self.page_index - 1)
        )
        self._next_action = create_action(
            self, "Next", lambda: self._page_selector.setCurrentIndex(self.page_index + 1)
        )
        submit_action = create_action(
            self, "Hand in…", self._submit_answers, tooltip="Write your answers to a file."
        )
        footer = create_row(
            create_button(submit_action, "small"),
            STRETCH,
            create_button(self._previous_action, "small"),
            create_button(self._next_action, "primary"),
        )
        header = create_row((self._page_selector, 1), self._count_label)
        self.setLayout(
            create_column(
                header,
                (self._pages, 1),
                self._error_label,
                self._message_label,
                create_row(self._confirm_button, STRETCH),
                footer,
                spacing=4,
            )
        )
        self._page_selector.setCurrentIndex(page_index)
        self._page_selector.currentIndexChanged.connect(self._show_page)
        self._show_page()

    @property
    def page_index(self) -> int:
        return self._page_selector.currentIndex()

    @property
    def reading_metric(self) -> str:
        """The metric that the current question asks for, or an empty string."""
        question = self._lesson.questions[self.page_index - 1]
        return question.measure if self.page_index and question.kind == "reading" else ""

    def _show_page(self) -> None:
        items = (
            self._create_question_page(self.page_index - 1)
            if self.page_index
            else self._create_introduction_page()
        )
        self._pages.show_page(*items)
        self._previous_action.setEnabled(self.page_index > 0)
        self._next_action.setEnabled(self.page_index < len(self._lesson.questions))
        self._update_status()
        self.changed.emit()

    def _create_introduction_page(self) -> list[LayoutItem]:
        lesson = self._lesson
        answer_store = self.answer_store
        correct_name = partial(ask_to_correct, self, answer_store, self._callbacks.rename_student)
        self.text = create_rich_label(
            render_markup(f"{lesson.predict}\n\n{lesson.watch}\n\n{STORAGE_NOTICE}")
        )
        return [
            create_label(f"{answer_store.student}, your seed is {answer_store.seed}.", wrap=True),
            create_row(
                create_button(
                    create_action(self._pages, "Correct my name…", correct_name), "small"
                ),
                STRETCH,
            ),
            create_row(
                create_button(
                    create_action(self._pages, "Erase my answers…", self._confirm_erase), "small"
                ),
                STRETCH,
            ),
            self.text,
        ]

    def _confirm_erase(self) -> None:
        def erase_answers(former_names: list[str]) -> None:
            try:
                self._callbacks.erase_answers(former_names)
            except InputError as error:
                create_message_box(self, str(error)).open()

        former_names = self.answer_store.list_stored_former_names()
        text = ERASE_PROMPT
        buttons: dict[str, Callback | None] = {"&Erase them": partial(erase_answers, former_names)}
        if former_names:
            text += (
                f"\n\nThis includes what you left under {', '.join(map(quote_value, former_names))}"
                " when you corrected your name. If that is somebody else's work, "
                "erase only under this name."
            )
            buttons["&Only under this name"] = partial(erase_answers, [])
        ask_question(self, text, buttons | {"Cancel": None}, is_destructive=True)

    def _create_question_page(self, question_index: int) -> list[LayoutItem]:
        lesson = self._lesson
        question = lesson.questions[question_index]
        unit = "point" if question.points == 1 else "points"
        points_text = f"({question.points:g}\N{NO-BREAK SPACE}{unit})"
        if not question.points:
            points_text = "(for\N{NO-BREAK SPACE}practice)"
        self.text = create_rich_label(render_markup(f"{question.ask} {points_text}"))
        editor = create_answer_editor(
            lesson.scenario,
            question,
            self.answer_store.get_raw_answer(question_index),
            partial(self._store_answer, question_index),
        )
        actions = []
        details: list[LayoutItem] = []
        if question.kind == "reading":
            tooltip = (
                f"Start the homework's own world from your seed, and run {lesson.steps:,} steps."
            )
            run = partial(self._callbacks.run_scenario, lesson.scenario)
            actions = [create_action(self._pages, "Run it for this reading", run, tooltip=tooltip)]
            group_text = f", under {question.group}" if question.group else ""
            metrics_action = create_action(self._pages, "Measures…", self._callbacks.show_metrics)
            details = [
                create_label(
                    f"In the table of measures, it is {question.measure}{group_text}.",
                    "muted",
                    wrap=True,
                ),
                create_row(create_button(metrics_action, "small"), STRETCH),
            ]
        elif question.kind == "challenge":
            actions = [
                create_action(
                    self._pages,
                    "Try it",
                    self._try_challenge,
                    tooltip="Measure it just as grading will.",
                ),
                create_action(
                    self._pages, "Watch it", self._watch_challenge, tooltip="Run it in the window."
                ),
            ]
        buttons = create_row(*(create_button(action, "small") for action in actions), STRETCH)
        return [self.text, editor, buttons, *details]

    def _store_answer(self, question_index: int, raw_answer: RawAnswer) -> None:
        self.answer_store.set_answer(question_index, raw_answer)
        self._update_status()
        self.changed.emit()

    def _confirm_answer(self) -> None:
        """Store the current answer again, so that it is no longer outdated."""
        question_index = self.page_index - 1
        self._store_answer(question_index, self.answer_store.get_raw_answer(question_index))

    def show_run_status(self, message: str, role: str) -> None:
        """Show `message`, which says whether the displayed run is valid for a reading."""
        if (message, role) != self._run_status:
            self._run_status = message, role
            self._update_status()

    def _update_status(self) -> None:
        answer_store = self.answer_store
        questions = self._lesson.questions
        question_index = self.page_index - 1
        answered_count = 0
        for index in range(len(questions)):
            needs_review = answer_store.get_answer_error(index) or answer_store.is_outdated(index)
            state = (
                "blank"
                if answer_store.is_blank(index)
                else "check it"
                if needs_review
                else "answered"
            )
            self._page_selector.setItemText(index + 1, f"Question {index + 1}: {state}")
            answered_count += state == "answered"
        self._count_label.setText(f"{answered_count}/{len(questions)}")
        set_accessibility(
            self._count_label,
            "Answered",
            f"You have answered {answered_count} of {len(questions)}.",
        )
        _set_label_message(self._error_label, answer_store.error_message, "error")
        _set_label_message(
            self._message_label,
            *(self._get_question_message(question_index) if self.page_index else ("", "")),
        )
        self._confirm_button.setVisible(self._message_label.text() == OUTDATED_NOTICE)

    def _get_question_message(self, question_index: int) -> tuple[str, str]:
        """Return the highest-priority message for a question, and the style role of its label."""
        if error_message := self.answer_store.get_answer_error(question_index):
            return error_message, "error"
        if self._trial_key in self._trial_results:
            return self._trial_results[self._trial_key]
        is_reading = self._lesson.questions[question_index].kind == "reading"
        if self.answer_store.is_outdated(question_index) and not (
            is_reading and self._run_status[1] == "notice"
        ):
            return OUTDATED_NOTICE, "notice"
        return self._run_status if is_reading else ("", "")

    # Challenges.

    @property
    def _trial_key(self) -> str:
        return f"{self.page_index} {self.answer_store.get_raw_answer(self.page_index - 1)}"

    def _build_challenge_scenario(self) -> Scenario[Any] | None:
        """Return the scenario for the current answer, or None after showing why there is none."""
        question_index = self.page_index - 1
        if self.answer_store.is_blank(question_index):
            self._trial_results[self._trial_key] = "Set a parameter first.", "notice"
            self._update_status()
        if self.answer_store.is_blank(question_index) or self.answer_store.get_answer_error(
            question_index
        ):
            return None
        return build_challenge_scenario(
            self._lesson,
            self._lesson.questions[question_index],
            self.answer_store.parse_value(question_index),
        )

    def _watch_challenge(self) -> None:
        if scenario := self._build_challenge_scenario():
            self._callbacks.run_scenario(scenario)

    def _try_challenge(self) -> None:
        scenario = self._build_challenge_scenario()
        if not scenario:
            return
        lesson = self._lesson
        trial_key = self._trial_key
        seed = self.answer_store.seed
        question = lesson.questions[self.page_index - 1]
        reading_metrics = {other.measure for other in lesson.questions if other.kind == "reading"}

        def evaluate_challenge() -> tuple[str, str]:
            try:
                value = measure_question(lesson, question, scenario, seed)
            except InputError as error:
                return str(error), "error"
            value_text = f"{question.measure}: {format_metric(value)}."
            if question.measure in reading_metrics:
                value_text = ""  # it would reveal the answer to a reading
            if question.is_met_by(value):
                return f"The challenge is met. {value_text}".strip(), "heading"
            return f"Not met yet. {value_text}".strip(), "notice"

        def show_result(result: tuple[str, str]) -> None:
            self._trial_results[trial_key] = result
            self._update_status()

        self._confirm_answer()
        show_result((f"Running {lesson.steps:,} steps…", "muted"))
        self._callbacks.submit_job(evaluate_challenge, show_result)

    # Submission.

    def _submit_answers(self) -> None:
        answer_store = self.answer_store
        indices = range(len(self._lesson.questions))
        predicates: dict[str, Callable[[int], object]] = {
            "Blank": answer_store.is_blank,
            "Cannot be marked as typed": answer_store.get_answer_error,
            "Changed since you answered": answer_store.is_outdated,
        }
        warnings = []
        for description, predicate in predicates.items():
            numbers = [str(index + 1) for index in indices if predicate(index)]
            if numbers:
                noun = "questions" if len(numbers) > 1 else "question"
                warnings.append(f"{description}: {noun} {', '.join(numbers)}.")
        words = re.findall(r"\w+", f"{self._lesson.title} {answer_store.student}")
        name = "-".join(words)[:80]
        window = self.window()  # this panel is deleted if another file opens meanwhile
        write = partial(self._write_submission, window)
        save = partial(show_save_dialog, window, "Hand in", "Hand-in (*.toml)", name, write)
        if warnings:
            ask_question(
                self,
                "\n".join(warnings),
                {"&Hand in anyway": save, "Go back": None},
                is_destructive=True,
            )
        else:
            save()

    def _write_submission(self, window: QWidget, path: str) -> None:
        try:
            self.answer_store.write_submission(path)
        except InputError as error:
            create_message_box(window, str(error)).open()
            return
        answer_count = sum(
            not self.answer_store.is_blank(question_index)
            for question_index in range(len(self._lesson.questions))
        )
        text = (
            f"Saved {path}\n\nIt has {format_count(answer_count, 'answer')} by "
            f"{self.answer_store.student}. SMARTS sends nothing itself, "
            "so give this file to your instructor. "
            "If you change an answer, hand in again."
        )
        create_message_box(window, text, QMessageBox.Icon.Information).open()


def _set_label_message(label: QLabel, text: str, role: str) -> None:
    label.setText(text)
    label.setHidden(not text)
    if label.property("role") != role:
        label.setProperty("role", role)
        label.style().polish(label)
