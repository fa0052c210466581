"""Rendering of a lesson's text and choices."""

import html
import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QScrollArea, QWidget

from smarts.ui.widgets.basic import ALIGN_TOP_LEFT, create_label, set_accessibility
from smarts.ui.widgets.layout import STRETCH, LayoutItem, create_column, create_panel, create_row

# A radio button's default outline is darker than its background, so invisible in the dark theme.
RADIO_BUTTON_STYLE = """
QRadioButton::indicator {{
    width: {inner}px; height: {inner}px; border: 1px solid palette(text); border-radius: {radius}px;
}}
QRadioButton::indicator:checked {{ background: palette(link); }}
QRadioButton::indicator:focus {{ width: {focused}px; height: {focused}px; border-width: 2px; }}
"""
TAB_FOCUS = Qt.FocusPolicy.TabFocus
LIST_MARKER_PATTERN = r" *(\d{1,3}[.)]|[-•]) +"


def render_markup(text: str) -> str:
    """Convert `text` to HTML with its line breaks, hanging lists and **bold** spans."""
    return "".join(map(_render_paragraph, re.split(r"\n\s*\n", text.strip("\n"))))


def _render_paragraph(text: str) -> str:
    # A list item continues through the indented lines below it.
    marker = LIST_MARKER_PATTERN
    parts = re.split(rf"(?m)^{marker}(.*(?:\n(?!{marker}) +.*)*)\n?", text)
    rendered = ""
    for index in range(0, len(parts), 4):
        if plain_text := parts[index].strip("\n"):
            text_html = _render_inline(plain_text)
            rendered += f"<p style='margin:0 0 8px 0; white-space:pre-wrap'>{text_html}</p>"
        if index + 1 < len(parts):
            item_html = _render_inline(re.sub(r"\n +", "\n", parts[index + 2]))
            cells = f"<td>{parts[index + 1]}&nbsp;</td><td>{item_html}</td>"
            rendered += f"<table cellspacing=0 style='margin:5px 0'><tr>{cells}</tr></table>"
    return rendered


def _render_inline(text: str) -> str:
    bold = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", html.escape(text), flags=re.DOTALL)
    return bold.replace("\n", "<br>")


class ChoiceList(QWidget):
    """Radio buttons, numbered from 1."""

    def __init__(
        self,
        choices: Sequence[str],
        selected_number: int | None,
        on_selected: Callable[[int], object],
    ) -> None:
        super().__init__()
        group = QButtonGroup(self)
        rows = []
        group.idClicked.connect(on_selected)
        for number, choice in enumerate(choices, 1):
            option = set_accessibility(QRadioButton(), choice)
            option.setChecked(number == selected_number)
            group.addButton(option, number)
            label = create_label(choice, wrap=True)  # a radio button's own text cannot wrap
            label.mousePressEvent = lambda _, option=option: option.click()  # type: ignore[method-assign, misc]
            row = create_row(option, (label, 1), spacing=5)
            rows.append(row)
            row.setAlignment(option, ALIGN_TOP_LEFT)
        self.setLayout(create_column(*rows, spacing=4))
        self._update_indicator_size()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._update_indicator_size()

    def _update_indicator_size(self) -> None:
        radius = round(0.42 * self.fontMetrics().height())
        style = RADIO_BUTTON_STYLE.format(
            radius=radius, inner=2 * radius - 2, focused=2 * radius - 4
        )
        if style != self.styleSheet():
            self.setStyleSheet(style)


class PageArea(QScrollArea):
    """A scroll area that shows one page at a time."""

    def __init__(self, name: str) -> None:
        super().__init__(widgetResizable=True)
        set_accessibility(self, name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_page(self, *items: LayoutItem) -> None:
        focused_widget = self.window().focusWidget()
        if focused_widget and self.isAncestorOf(focused_widget):
            self.setFocus()  # otherwise the next button gets the focus, and Space presses it
        if old_page := self.takeWidget():  # deleted later, since it may be handling a click
            old_page.setParent(self)
            old_page.deleteLater()
        page = create_panel(create_column(*items, STRETCH, spacing=4))
        self.setWidget(page)
        page.setContentsMargins(0, 0, 3, 0)  # clear of the scroll bar
        page.setAutoFillBackground(False)
        page.show()
        focusable_widgets = [
            widget for widget in page.findChildren(QWidget) if widget.focusPolicy() & TAB_FOCUS
        ]
        # New widgets would otherwise come last in the window's tab order.
        for before, after in pairwise([self, *focusable_widgets]):
            QWidget.setTabOrder(before, after)
