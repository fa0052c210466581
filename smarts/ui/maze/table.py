"""The Q table of a small maze, for the selected layer."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from smarts.simulation.base import Cell
from smarts.tasks.maze.layout import DIRECTIONS
from smarts.tasks.maze.transitions import unpack_action_masks
from smarts.ui.maze.snapshot import MazeSnapshot
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import create_label
from smarts.ui.widgets.number_format import format_cell_value, format_rounded
from smarts.ui.widgets.tables import ModelIndex, SortableTable, TableColumn, create_count_column

MAX_ROW_COUNT = 2500  # one row for each reachable cell
TITLES = {
    "Learned": "Q table: learned",
    "Optimal": "Q table: optimal",
    "Difference": "Q table: learned minus optimal",
    "Planned": "Expected r + γ · V(s′) of each action",
}


class _ColorPreservingDelegate(QStyledItemDelegate):
    """Keeps a selected row's text colors, which mark its best action and which Qt would replace."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().initStyleOption(option, index)
        if option.state & QStyle.StateFlag.State_Selected:
            option.state &= ~QStyle.StateFlag.State_Selected
            option.backgroundBrush = QBrush(QColor(theme.get_theme().highlight))


class QValueTable(SortableTable):
    cell_selected = Signal(object)

    def __init__(self) -> None:
        super().__init__("Q table")
        self.title = create_label("Q table", "heading")
        self._snapshot: MazeSnapshot | None = None
        self.setMinimumHeight(3 * self.fontMetrics().height())
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # keeps the title at the top
        self.setSizePolicy(policy)
        self.setItemDelegate(_ColorPreservingDelegate(self))
        self.item_selected.connect(self._on_item_selected)

    def show_snapshot(self, snapshot: MazeSnapshot, layer: str, selected: Cell | None) -> None:
        self._snapshot = snapshot
        cells = snapshot.solution.optimum.reachable_cells
        is_listed = 0 < len(cells) <= MAX_ROW_COUNT
        layer = layer if layer in TITLES else "Learned"
        self.setVisible(is_listed)
        self.title.setText(
            TITLES[layer]
            if is_listed
            else "The Q table is too long to list. Export it, or zoom in."
        )
        if is_listed:
            cell_index = snapshot.plan.get_cell_index(selected) if selected else -1
            item = next(iter(np.flatnonzero(cells == cell_index).tolist()), None)
            self.show_columns(_create_columns(snapshot, layer, cells), item)

    def _on_item_selected(self, item: int) -> None:
        assert self._snapshot
        self.cell_selected.emit(
            self._snapshot.plan.get_cell(self._snapshot.solution.optimum.reachable_cells[item])
        )


def _format_q_value(value: float) -> str:
    """Format `value` narrowly enough for four columns to fit beside a lesson."""
    return format_cell_value(value) if abs(value) < 0.01 else format_rounded(value, 0)


def _create_columns(snapshot: MazeSnapshot, layer: str, cells: np.ndarray) -> list[TableColumn]:
    is_allowed = unpack_action_masks(snapshot.solution.transitions.action_mask[cells])
    values = snapshot.get_action_values(layer, cells)
    colors = theme.get_theme()
    tooltip = "Empty where the move is not on offer."
    if layer != "Difference":
        tooltip += " The best in a row is green."
    is_best = snapshot.find_best_actions(layer, cells)

    def create_action_column(action: int) -> TableColumn:
        action_values = values[:, action]
        return TableColumn(
            DIRECTIONS[action].title(),
            action_values,
            lambda item: _format_q_value(action_values[item]) if is_allowed[item, action] else "",
            tooltip,
            lambda item: colors.positive if is_best[item, action] else colors.text,
            has_irregular_width=True,
        )

    last_column = create_count_column("Visits", snapshot.visits[cells], "Steps taken from it.")
    if layer == "Planned":
        state_values = snapshot.get_state_values(layer, cells)
        last_column = TableColumn(
            "V",
            state_values,
            lambda item: format_rounded(state_values[item], 3),
            "Its value.",
            has_irregular_width=True,
        )
    return [
        TableColumn(
            "Cell", cells, lambda item: str(snapshot.plan.get_cell(cells[item])), "Row and column."
        ),
        *map(create_action_column, range(len(DIRECTIONS))),
        last_column,
    ]
