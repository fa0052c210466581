"""The strip of editing tools, which is hidden until Edit is switched on."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QWidget

from smarts.ui.widgets.basic import ElidedLabel
from smarts.ui.widgets.commands import create_action, create_button
from smarts.ui.widgets.layout import STRETCH, create_column, create_row
from smarts.ui.widgets.zoom import ZoomView

TOOLS_PER_ROW = 7


class ToolStrip(QWidget):
    """The first tool only inspects. With any other, the left mouse button paints."""

    tool_changed = Signal()

    def __init__(self, view: ZoomView, tools: Mapping[str, str], *extra_widgets: QWidget) -> None:
        super().__init__()
        self._view = view
        self._tools = tools
        self._group = QActionGroup(self)
        for name, tooltip in tools.items():
            create_action(
                self._group, name, self._on_tool_selected, tooltip=tooltip, checkable=True
            )
        self.toggle = create_action(
            self, "&Edit", self._on_toggle, "E", "Show tools to change the map.", checkable=True
        )
        self._hint = ElidedLabel()
        buttons = [create_button(action, "small") for action in self._group.actions()]
        rows = [
            create_row(*buttons[start : start + TOOLS_PER_ROW], spacing=3)
            for start in range(0, len(tools), TOOLS_PER_ROW)
        ]
        for widget in extra_widgets:
            rows[-1].addWidget(widget)
        self.setLayout(
            create_column(
                *(create_row(row, STRETCH) for row in rows), self._hint, margin=2, spacing=2
            )
        )
        self._on_toggle()

    @property
    def tool(self) -> str:
        return self._group.checkedAction().text()

    def set_editing(self, is_editing: bool) -> None:
        if self.toggle.isChecked() != is_editing:
            self.toggle.trigger()

    def _on_toggle(self) -> None:
        is_editing = self.toggle.isChecked()
        self._group.actions()[1 if is_editing else 0].setChecked(True)
        self._on_tool_selected()
        self.setHidden(not is_editing)

    def _on_tool_selected(self) -> None:
        self._view.is_paint_mode = self.tool != next(iter(self._tools))
        shapes = Qt.CursorShape
        self._view.setCursor(shapes.CrossCursor if self._view.is_paint_mode else shapes.ArrowCursor)
        self._hint.setText(self._tools[self.tool])
        self.tool_changed.emit()
