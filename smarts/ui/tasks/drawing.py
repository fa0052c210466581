"""The base class of a task's picture."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetrics, QPainter

from smarts.ui.tasks.snapshot import TaskSnapshot
from smarts.ui.widgets.legend import LegendEntry

type TableIndex = tuple[int, int]  # observation, action


class TaskDrawing(ABC):
    """The picture of one `snapshot` in `rect`, which grows beyond `viewport` with the zoom."""

    HINT = "Click an action of the current state to take it yourself."

    def __init__(
        self, snapshot: TaskSnapshot, rect: QRectF, viewport: QRectF, metrics: QFontMetrics
    ) -> None:
        self.snapshot = snapshot
        self.rect = rect
        self.viewport = viewport
        self.metrics = metrics

    @abstractmethod
    def draw_content(self, painter: QPainter) -> None: ...

    def find_table_index(self, point: QPointF) -> TableIndex | None:
        """Return the item of the Q table at `point`, for tooltips and clicks."""
        return None

    def list_legend_entries(self) -> Sequence[LegendEntry]:
        return ()
