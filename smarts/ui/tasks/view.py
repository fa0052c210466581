"""The view of a task: its picture, with tooltips, zooming, and clicks that take an action."""

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from smarts.errors import format_count
from smarts.ui.tasks.bandit import BanditDrawing
from smarts.ui.tasks.drawing import TaskDrawing
from smarts.ui.tasks.q_table import QTableDrawing
from smarts.ui.tasks.snapshot import TaskSnapshot
from smarts.ui.widgets.basic import set_accessibility
from smarts.ui.widgets.number_format import format_rounded
from smarts.ui.widgets.zoom import MARGIN_PIXELS, MAX_CELL_PIXELS, ZoomView

DRAWINGS: dict[str, type[TaskDrawing]] = {"bandit": BanditDrawing}  # by the name of the task
MAX_ZOOM = 6
ACTION_KEYS = {key: action for action, key in enumerate("1234567890")}


class TaskView(ZoomView):
    action_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.snapshot: TaskSnapshot | None = None
        set_accessibility(self, "The task")

    def show_snapshot(self, snapshot: TaskSnapshot) -> None:
        self.snapshot = snapshot
        self.update()

    def create_drawing(self) -> TaskDrawing:
        assert self.snapshot
        drawing_class = DRAWINGS.get(self.snapshot.definition.name, QTableDrawing)
        rect = QRectF(self.origin, self.extent * self.scale)
        viewport = QRectF(self.rect()) - QMarginsF(*[MARGIN_PIXELS] * 4)
        return drawing_class(self.snapshot, rect, viewport, self.fontMetrics())

    def draw_content(self, painter: QPainter) -> None:
        if self.snapshot:
            self.create_drawing().draw_content(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        inner_size = QSizeF(self.width() - 2 * MARGIN_PIXELS, self.height() - 2 * MARGIN_PIXELS)
        self.set_extent(inner_size * MAX_ZOOM / MAX_CELL_PIXELS)
        super().resizeEvent(event)

    def get_tooltip_text(self, x: float, y: float) -> str:
        snapshot = self.snapshot
        index = snapshot and self.create_drawing().find_table_index(QPointF(x, y))
        if not (snapshot and index and snapshot.action_masks[index]):
            return ""
        observation, action = index
        name = snapshot.action_names[action]
        arguments = f"{observation}, {name}" if len(snapshot.q_values) > 1 else name
        updates = format_count(snapshot.update_counts[index], "update")
        text = f"Q({arguments}) = {format_rounded(snapshot.q_values[index], 4)}, after {updates}"
        if snapshot.optimal_q_values is not None:
            text += f"\nq*({arguments}) = {format_rounded(snapshot.optimal_q_values[index], 4)}"
        return text

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Take an action on release, since a press may begin a drag."""
        if self.snapshot and not self._is_panning:
            index = self.create_drawing().find_table_index(event.position())
            if index and index[0] == self.snapshot.observation:
                self.action_selected.emit(index[1])
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_command = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if event.text() in ACTION_KEYS and not is_command:
            self.action_selected.emit(ACTION_KEYS[event.text()])
        else:
            super().keyPressEvent(event)
