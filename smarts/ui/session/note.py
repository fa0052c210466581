"""The panel for a scenario's note to the student."""

from PySide6.QtGui import QResizeEvent, QTextDocument
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from smarts.ui.widgets.basic import create_label, set_accessibility
from smarts.ui.widgets.commands import create_action, create_button
from smarts.ui.widgets.layout import STRETCH, create_column, create_row

MAX_LINE_COUNT = 12


class NotePanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text = set_accessibility(QPlainTextEdit(readOnly=True), "Note")
        self._note = ""
        self.toggle = create_action(self, "Show the &note", self._on_toggle, checkable=True)
        close_button = create_button(
            create_action(self, "Hide the note", self.toggle.trigger), "flat", "×"
        )
        self._header = create_row(4, create_label("Note", "heading"), STRETCH, close_button)
        self.setLayout(create_column(self._header, self.text, spacing=0))
        self.toggle.setVisible(False)
        self.hide()

    def show_note(self, note: str, should_open: bool) -> None:
        """Display `note` if it has changed, and open the panel for it if `should_open`."""
        if note != self._note:
            self._note = note
            self.text.setPlainText(note)
            self._update_height()
            self.toggle.setVisible(bool(note))
            self.toggle.setChecked(bool(note) and should_open)
            self._on_toggle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_height()

    def _update_height(self) -> None:
        """Measure a separate document, because the editor lays out only its visible lines."""
        document = QTextDocument(self._note, defaultFont=self.text.font())
        # Reserve the scroll bar's width: once visible, it would add wrapped lines and so remain.
        scroll_bar_width = self.text.verticalScrollBar().sizeHint().width()
        document.setTextWidth(self.width() - 2 * self.text.frameWidth() - scroll_bar_width)
        height = min(document.size().height(), MAX_LINE_COUNT * self.fontMetrics().lineSpacing())
        text_height = int(height) + 2 * self.text.frameWidth() + 2
        self.text.setMaximumHeight(text_height)
        self.text.setMinimumHeight(min(text_height, 2 * self.fontMetrics().lineSpacing()))
        self.setMaximumHeight(text_height + self._header.sizeHint().height())

    def _on_toggle(self) -> None:
        self.setVisible(self.toggle.isChecked())
