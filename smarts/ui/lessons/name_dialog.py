"""Dialogs that prompt for a student's name."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from smarts.errors import InputError, quote_value
from smarts.lessons.answer_store import AnswerStore, StartedHomework, list_started_homework
from smarts.lessons.lesson import STUDENT, Lesson, fold_text
from smarts.ui.widgets.basic import create_label, set_accessibility
from smarts.ui.widgets.commands import Callback, ask_question, create_message_box
from smarts.ui.widgets.forms import FormDialog, StandardButton
from smarts.ui.widgets.layout import STRETCH, create_column

NAME_PROMPT = "Type your name as your instructor knows it. Your world follows from it."
CORRECTION_PROMPT = (
    "Your answers are kept. But your seed follows from your name, so another spelling gives "
    "another world: take your readings and try your challenges again. Your hand-in will give "
    "both names.\n\n"
    "If you are somebody else, cancel this, and open the homework's file again."
)


class NameDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        prompt: str,
        on_submit: Callable[[str], object],
    ) -> None:
        super().__init__(parent.window(), title)
        self._on_submit = on_submit
        self.buttons.button(StandardButton.Apply).hide()
        self.name = set_accessibility(QLineEdit(), STUDENT.label)
        self.name.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 46))
        self.setLayout(
            create_column(
                create_label(title, "heading", wrap=True),
                create_label(prompt, wrap=True),
                self.name,
                self.error_label,
                STRETCH,
                self.buttons,
                margin=10,
            )
        )
        self.name.setFocus()

    def submit_values(self) -> None:
        self._on_submit(STUDENT.validate_value(" ".join(self.name.text().split())))


def ask_for_name(parent: QWidget, lesson: Lesson, on_submit: Callable[[str], object]) -> None:
    NameDialog(parent, lesson.title, NAME_PROMPT, on_submit).open()


def ask_to_continue(
    parent: QWidget, title: str, on_submit: Callable[[StartedHomework], object]
) -> None:
    """Prompt for a name without listing any, because students may share a login."""

    def find_answers(name: str) -> None:
        for started in list_started_homework():
            is_same_title = fold_text(started.title) == fold_text(title)
            if is_same_title and fold_text(started.student) == fold_text(name):
                on_submit(started)
                return
        raise InputError(
            f"This computer has no answers by {quote_value(name)}. "
            "Spell your name as you did before. To begin, use Lessons → Open a homework."
        )

    NameDialog(parent, title, "Type your name, to get your answers back.", find_answers).open()


def ask_to_correct(
    parent: QWidget, answer_store: AnswerStore, on_submit: Callable[[AnswerStore], object]
) -> None:
    """Prompt for a new name, and for confirmation if it already has other answers."""

    def rename_student(name: str, prefer_current: bool) -> None:
        try:
            renamed_store = answer_store.copy_to_student(name, prefer_current)
        except InputError as error:
            create_message_box(parent, str(error)).open()
        else:
            on_submit(renamed_store)

    def confirm_name(name: str) -> None:
        differing_indices = answer_store.list_differing_indices(
            AnswerStore(answer_store.lesson, name)
        )
        if not differing_indices:
            rename_student(name, False)
            return
        text = (
            f"This computer already has answers by {quote_value(name)}. "
            "If they are somebody else's, cancel this."
        )
        buttons: dict[str, Callback | None] = {
            "They are &mine": partial(rename_student, name, False)
        }
        numbers = [
            str(index + 1) for index in differing_indices if not answer_store.is_blank(index)
        ]
        if numbers:
            noun = "questions" if len(numbers) > 1 else "question"
            text += (
                f"\n\nThey differ in {noun} {', '.join(numbers)}. Those that you do not use are "
                f"kept under {quote_value(answer_store.student)}, "
                "in Lessons → Continue a homework."
            )
            buttons = {
                "Use the &current answers": partial(rename_student, name, True),
                "Use the &stored answers": partial(rename_student, name, False),
            }
        ask_question(parent, text, buttons | {"Cancel": None}, is_destructive=True)

    dialog = NameDialog(parent, "Correct my name", CORRECTION_PROMPT, confirm_name)
    dialog.name.setText(answer_store.student)
    dialog.open()
