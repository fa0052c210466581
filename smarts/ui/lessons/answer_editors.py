"""An answer editor for each type of question."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from smarts.experiments.experiment import resolve_variable
from smarts.lessons.answers import MAX_STORED_ANSWER_LENGTH, RawAnswer, replace_surrogates
from smarts.lessons.questions import Question
from smarts.simulation.scenario import Scenario
from smarts.ui.lessons.text import ChoiceList
from smarts.ui.widgets.basic import create_label, make_shrinkable, set_accessibility
from smarts.ui.widgets.forms import FieldEditor
from smarts.ui.widgets.layout import LayoutItem, create_column, create_panel
from smarts.ui.widgets.text_size import scale_with_text

ACCESSIBLE_NAME = "Your answer"
MAX_NUMBER_LENGTH = 100
type AnswerCallback = Callable[[RawAnswer], object]


def create_answer_editor(
    scenario: Scenario[Any], question: Question, raw_answer: RawAnswer, on_changed: AnswerCallback
) -> QWidget:
    if question.kind == "challenge":
        return _create_params_editor(
            scenario, question, {} if isinstance(raw_answer, str) else raw_answer, on_changed
        )
    assert isinstance(raw_answer, str)
    if choices := question.choices:
        selected_number = choices.index(raw_answer) + 1 if raw_answer else None
        return ChoiceList(choices, selected_number, lambda number: on_changed(choices[number - 1]))
    if question.kind == "text":
        return _create_text_editor(raw_answer, on_changed)
    editor = QLineEdit(raw_answer, placeholderText="Type a number", maxLength=MAX_NUMBER_LENGTH)
    editor.textChanged.connect(lambda text: on_changed(replace_surrogates(text)))
    return set_accessibility(editor, ACCESSIBLE_NAME)


def _create_text_editor(raw_answer: str, on_changed: AnswerCallback) -> QWidget:
    editor = QPlainTextEdit(raw_answer, placeholderText="Type your answer", tabChangesFocus=True)
    editor.setFixedHeight(7 * editor.fontMetrics().lineSpacing())
    scale_with_text(editor)
    editor.moveCursor(QTextCursor.MoveOperation.End)
    editor.textChanged.connect(
        lambda: on_changed(replace_surrogates(editor.toPlainText())[:MAX_STORED_ANSWER_LENGTH])
    )
    return set_accessibility(editor, ACCESSIBLE_NAME)


def _create_params_editor(
    scenario: Scenario[Any],
    question: Question,
    raw_answer: Mapping[str, str],
    on_changed: AnswerCallback,
) -> QWidget:
    """Create an editor for each of `question.may_change`. An empty one keeps its default."""
    editors: dict[str, FieldEditor] = {}
    items: list[LayoutItem] = []

    def on_edited() -> None:
        on_changed(
            {
                name: replace_surrogates(editor.text)
                for name, editor in editors.items()
                if editor.text.strip()
            }
        )

    for name in question.may_change:
        field = resolve_variable(scenario, name)[1]
        group, _, field_name = name.rpartition(".")
        default_value = getattr(
            scenario.group_settings[group] if group else scenario.params, field_name
        )
        default_value = (
            getattr(scenario.params, field_name, None) if default_value is None else default_value
        )
        editor = editors[name] = FieldEditor(
            field, f"{field.describe_value(default_value)} (unchanged)"
        )
        if isinstance(editor.widget, QLineEdit):
            editor.widget.setMaxLength(MAX_NUMBER_LENGTH)
            editor.widget.setText(raw_answer.get(name, ""))
        else:
            editor.widget.setCurrentIndex(max(0, editor.widget.findData(raw_answer.get(name, ""))))
        editor.changed.connect(on_edited)
        title = f"{group}: {field.title}" if group else field.title
        items += [
            create_label(title, "muted", wrap=True),
            set_accessibility(make_shrinkable(editor.widget), title),
        ]
    return create_panel(create_column(*items, spacing=2))
