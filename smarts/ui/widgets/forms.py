"""Dialogs for parameters, built from their declarations."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, cast, override

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QScrollArea,
    QWidget,
)

from smarts.errors import InputError
from smarts.params.fields import Choice, Field, Flag
from smarts.params.settings import Settings
from smarts.ui.widgets.basic import ComboBox, create_label, set_accessibility
from smarts.ui.widgets.layout import (
    STRETCH,
    VerticalScrollArea,
    create_card,
    create_column,
    create_row,
    fit_to_screen,
)
from smarts.ui.widgets.text_size import scale_with_text

StandardButton = QDialogButtonBox.StandardButton
MAX_HELP_LINE_LENGTH = 72
EPSILON_GREEDY_NOTICE = (
    "Choosing is now by a coin flip, with ε = 0.05. "
    "Under the age rule, a short life is spent acting at random, whatever the genes."
)


class FieldEditor:
    """An editor for one parameter. If `placeholder` is not None, empty input means None."""

    def __init__(self, field: Field, placeholder: str | None = None) -> None:
        self.field = field
        self._is_optional = placeholder is not None
        self.widget: QLineEdit | ComboBox
        if isinstance(field, Choice | Flag):
            self.widget = ComboBox()
            options = field.options if isinstance(field, Choice) else {"false": "No", "true": "Yes"}
            if placeholder:
                self.widget.addItem(placeholder, "")
            for name, title in options.items():
                self.widget.addItem(title, name)
            self.changed = self.widget.currentIndexChanged
        else:
            self.widget = QLineEdit(placeholderText=placeholder or "")
            self.changed = self.widget.textChanged
        self.set_disabled_reason("")
        self.changed.connect(lambda: self._set_invalid(is_invalid=False))

    @property
    def text(self) -> str:
        if isinstance(self.widget, ComboBox):
            return str(self.widget.currentData())
        return self.widget.text()

    def format_value(self, value: Any) -> str:
        return "" if value is None else self.field.format_value(value)

    def set_value(self, value: Any) -> None:
        text = self.format_value(value)
        if isinstance(self.widget, ComboBox):
            self.widget.setCurrentIndex(self.widget.findData(text))
        else:
            self.widget.setText(text)

    def set_disabled_reason(self, reason: str) -> None:
        """Disable the editor with `reason` as its tooltip, or enable it if `reason` is empty."""
        field = self.field
        constraint = (
            "" if isinstance(self.widget, ComboBox) else f" It must be {field.accepted_values}."
        )
        set_accessibility(self.widget, field.title, reason or field.help + constraint)
        self.widget.setEnabled(not reason)

    def parse_text(self) -> Any:
        if self._is_optional and not self.text.strip():
            return None
        return self.field.validate_value(self.text)

    def read_value(self) -> Any:
        """Return the parsed value. If it is invalid, highlight the editor and raise InputError."""
        try:
            return self.parse_text()
        except InputError:
            self._set_invalid(is_invalid=True)
            self.widget.setEnabled(True)  # it may have been disabled after the text was entered
            self.widget.setFocus()
            raise

    def _set_invalid(self, is_invalid: bool) -> None:
        if bool(self.widget.property("invalid")) != is_invalid:
            self.widget.setProperty("invalid", is_invalid)
            self.widget.style().polish(self.widget)


def read_all_values(editors: Mapping[str, FieldEditor]) -> dict[str, Any]:
    """Return all values, or highlight every invalid editor and raise the first one's InputError."""
    values = {}
    errors = []
    for name, editor in reversed(list(editors.items())):  # so that the first keeps the focus
        try:
            values[name] = editor.read_value()
        except InputError as error:
            errors.append(error)
    if errors:
        raise errors[-1]
    return values


def read_valid_values(editors: Mapping[str, FieldEditor]) -> dict[str, Any]:
    """Return the values that parse, without marking the editors whose text does not."""
    values = {}
    for name, editor in editors.items():
        with suppress(InputError):
            values[name] = editor.parse_text()
    return values


def _is_evolution_enabled(editors: Mapping[str, FieldEditor]) -> bool:
    length = editors["generation_length"]
    return bool((length.text.strip() or length.widget.placeholderText()).strip("0"))


def link_exploration_to_evolution(
    editors: Mapping[str, FieldEditor], show_notice: Callable[[str], object]
) -> None:
    """Switch `choice` from "age" to "epsilon" when the user enters a `generation_length`.

    Clearing `generation_length` reverts the switch, unless the user has changed either value.
    """
    length_editor = editors["generation_length"]
    choice_editor = editors["choice"]
    epsilon_editor = editors["epsilon"]
    was_enabled = _is_evolution_enabled(editors)
    saved_epsilon_text: str | None = None

    def on_length_changed() -> None:
        nonlocal was_enabled, saved_epsilon_text
        is_enabled = _is_evolution_enabled(editors)
        has_changed = is_enabled != was_enabled
        was_enabled = is_enabled
        if not (has_changed and length_editor.widget.hasFocus()):
            return
        if is_enabled and choice_editor.text == "age" and choice_editor.widget.isEnabled():
            saved_epsilon_text = epsilon_editor.text
            choice_editor.set_value("epsilon")
            epsilon_editor.set_value(0.05)
            show_notice(EPSILON_GREEDY_NOTICE)
        elif (
            not is_enabled
            and saved_epsilon_text is not None
            and (choice_editor.text, epsilon_editor.text) == ("epsilon", "0.05")
        ):
            choice_editor.set_value("age")
            cast(QLineEdit, epsilon_editor.widget).setText(saved_epsilon_text)
            saved_epsilon_text = None
            show_notice("")

    length_editor.changed.connect(on_length_changed)


class FormSection(NamedTuple):
    title: str
    names: Sequence[str]
    note: str = ""
    is_advanced: bool = False  # hidden until requested, unless a value differs from its default


class FormDialog(QDialog):
    """A dialog with OK, Apply and Cancel, which stays open to show a validation error."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{title} – SMARTS")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.error_label = create_label(role="error", wrap=True)
        self.notice_label = create_label(role="notice", wrap=True)
        self.notice_label.hide()
        self.buttons = QDialogButtonBox(
            StandardButton.Ok | StandardButton.Apply | StandardButton.Cancel
        )
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.buttons.button(StandardButton.Apply).clicked.connect(self.try_submit)

    def show_notice(self, text: str) -> None:
        self.notice_label.setText(text)
        self.notice_label.setVisible(bool(text))

    @override
    def accept(self) -> None:
        if self.try_submit():
            super().accept()

    def submit_values(self) -> None:
        """Apply the entered values, or raise InputError."""
        raise NotImplementedError

    def try_submit(self) -> bool:
        try:
            self.submit_values()
        except InputError as error:
            self.error_label.setText(str(error))
            for area in self.findChildren(QScrollArea):
                area.ensureWidgetVisible(self.focusWidget() or area)
            return False
        self.error_label.clear()
        return True


class ParamsDialog[Values: Settings](FormDialog):
    """A parameter editor that stays beside the window, so that the effect of Apply is visible."""

    def __init__(
        self,
        parent: QWidget,
        values: Values,
        columns: Sequence[Sequence[FormSection]],
        on_apply: Callable[[Values], object],
        hint: str = "",
        map_contents: frozenset[str] = frozenset(),
    ) -> None:
        super().__init__(parent, "Change params")
        self._values = values
        self._on_apply = on_apply
        self._map_contents = map_contents
        self.editors: dict[str, FieldEditor] = {}
        self._help_labels: dict[str, QLabel] = {}
        self._advanced_sections: dict[QWidget, FormSection] = {}
        sections = create_row(
            *(
                create_column(*map(self._create_section, column_sections), STRETCH)
                for column_sections in columns
            )
        )
        self._scroll_area = VerticalScrollArea(
            create_column(sections, *([create_label(hint, "muted")] if hint else []))
        )
        self.error_label.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.more_button = self.buttons.addButton(
            "&More settings", QDialogButtonBox.ButtonRole.ResetRole
        )
        self.more_button.clicked.connect(self._show_advanced_sections)
        defaults_button = self.buttons.addButton(StandardButton.RestoreDefaults)
        defaults_button.setText("Restore defaults")
        defaults_button.clicked.connect(self.restore_defaults)
        self.setLayout(
            create_column(
                (self._scroll_area, 1), self.notice_label, self.error_label, self.buttons, margin=10
            )
        )
        self._show_values(values)
        for editor in self.editors.values():
            editor.changed.connect(self._disable_inactive_editors)
        if "generation_length" in self.editors:
            link_exploration_to_evolution(self.editors, self.show_notice)
        self._fit_to_contents()

    def _fit_to_contents(self) -> None:
        for layout in self.findChildren(QLayout):
            layout.invalidate()
        self._scroll_area.updateGeometry()
        fit_to_screen(self, self.sizeHint())

    def _show_advanced_sections(self) -> None:
        for card in self._advanced_sections:
            card.show()
        self.more_button.hide()
        self._fit_to_contents()
        scroll_bar = self._scroll_area.verticalScrollBar()
        first_card = next(iter(self._advanced_sections))
        QTimer.singleShot(0, self, lambda: scroll_bar.setValue(first_card.y()))

    def _create_section(self, section: FormSection) -> QWidget:
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(10)
        grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("Exploitation rate E  "))
        grid.setColumnStretch(2, 1)
        for row_index, name in enumerate(section.names):
            field = self._values.get_fields()[name]
            default = getattr(type(self._values), name)
            editor = self.editors[name] = FieldEditor(
                field, field.unset_text if default is None else None
            )
            editor.widget.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 20))
            scale_with_text(editor.widget)
            title = create_label(editor.field.title)
            title.setBuddy(editor.widget)
            self._help_labels[name] = create_label(role="muted")
            for column_index, widget in enumerate((title, editor.widget, self._help_labels[name])):
                grid.addWidget(widget, row_index, column_index)
        heading = create_row(
            create_label(section.title, "heading"), 6, create_label(section.note, "notice"), STRETCH
        )
        card = create_card(create_column(heading, grid, margin=10))
        if section.is_advanced:
            self._advanced_sections[card] = section
            card.hide()
        return card

    def _show_values(self, values: Values) -> None:
        for name, editor in self.editors.items():
            editor.set_value(getattr(values, name))
        self._refresh_editors(values)

    def _disable_inactive_editors(self) -> None:
        """Disable the parameters that have no effect, given the entered values."""
        locked = self._values.get_locked_reasons()
        try:
            entered_values = self._values.changed(read_valid_values(self.editors))
        except InputError:  # the values conflict, and resolving that may need any editor
            entered_values = None
        for name, editor in self.editors.items():
            reason = (
                entered_values.explain_inactive(name, self._map_contents)
                if entered_values
                else None
            )
            editor.set_disabled_reason(locked.get(name) or reason or "")

    def _refresh_editors(self, values: Values) -> None:
        reasons = values.get_locked_reasons()
        for name, editor in self.editors.items():
            help_text = reasons.get(name) or editor.field.help
            self._help_labels[name].setText(textwrap.fill(help_text, MAX_HELP_LINE_LENGTH))
        self._disable_inactive_editors()
        for card, section in self._advanced_sections.items():
            if any(getattr(values, name) != getattr(type(values), name) for name in section.names):
                card.show()
        self.more_button.setVisible(any(card.isHidden() for card in self._advanced_sections))

    def restore_defaults(self) -> None:
        locked = self._values.get_locked_reasons()
        for name, editor in self.editors.items():
            if name not in locked:
                editor.set_value(getattr(type(self._values), name))
        self.error_label.clear()
        self.show_notice("")

    def sync_values(self, values: Values, map_contents: frozenset[str]) -> None:
        """Show external changes to `values` or `map_contents`, keeping any text the user edited."""
        if (values, map_contents) == (self._values, self._map_contents):
            return
        for name, editor in self.editors.items():
            if editor.text == editor.format_value(getattr(self._values, name)):
                editor.set_value(getattr(values, name))
        self._values = values
        self._map_contents = map_contents
        self._refresh_editors(values)

    def submit_values(self) -> None:
        values = self._values.changed(read_all_values(self.editors))
        self._on_apply(values)
        self._show_values(values)
