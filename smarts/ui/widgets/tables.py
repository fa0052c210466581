"""A sortable table of array columns, fast enough for 100,000 rows."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from smarts.ui.widgets.basic import ALIGN_LEFT, ALIGN_RIGHT, format_tooltip, set_accessibility
from smarts.ui.widgets.number_format import format_compact_count

type ModelIndex = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
# Cached, because Qt queries every role of every cell, and each lookup is slow.
DISPLAY = Role.DisplayRole
ALIGNMENT = Role.TextAlignmentRole
FOREGROUND = Role.ForegroundRole
TOOLTIP = Role.ToolTipRole


class TableColumn(NamedTuple):
    title: str
    values: NDArray[Any]  # the sort keys
    format_item: Callable[[int], str]  # returns the text for an item index
    tooltip: str = ""
    get_color: Callable[[int], str] | None = None
    is_left_aligned: bool = False
    has_irregular_width: bool = False  # the widest text may not be the minimum's or maximum's
    is_optional: bool = False  # hidden if a left-aligned column would otherwise be truncated


def create_count_column(
    title: str, values: NDArray[Any], tooltip: str, get_color: Callable[[int], str] | None = None
) -> TableColumn:
    return TableColumn(
        title, values, lambda item: format_compact_count(values[item]), tooltip, get_color
    )


class _TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[TableColumn] = ()
        self.order: NDArray[np.intp] = np.arange(0)

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.columns)

    def data(self, index: ModelIndex, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return self.columns[index.column()].format_item(int(self.order[index.row()]))
        if role == ALIGNMENT:
            return ALIGN_LEFT if self.columns[index.column()].is_left_aligned else ALIGN_RIGHT
        if role == TOOLTIP and self.columns[index.column()].is_left_aligned:
            return format_tooltip(self.data(index))
        if role == FOREGROUND:
            get_color = self.columns[index.column()].get_color
            if get_color:
                return QColor(get_color(int(self.order[index.row()])))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == TOOLTIP:
            return format_tooltip(f"{column.tooltip} Click to sort.".strip())
        return {
            DISPLAY: column.title,
            ALIGNMENT: ALIGN_LEFT if column.is_left_aligned else ALIGN_RIGHT,
        }.get(Role(role))


class SortableTable(QTableView):
    """A table whose items are identified by their index in the column arrays, not by their row."""

    item_selected = Signal(int)
    enter_pressed = Signal(QModelIndex)

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._model = _TableModel()
        self._selected: int | None = None
        self._is_updating = False
        self.setModel(self._model)
        set_accessibility(self, name)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self._fit_rows()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(20)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(
            lambda: self.show_columns(self._columns, self._selected)
        )
        self._columns: Sequence[TableColumn] = ()
        self.selectionModel().selectionChanged.connect(self._on_selection)

    def _fit_rows(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_rows()

    def get_item_index(self, index: QModelIndex) -> int:
        return int(self._model.order[index.row()])

    def show_columns(self, columns: Sequence[TableColumn], selected: int | None = None) -> None:
        self._columns = columns
        model = self._model
        header = self.horizontalHeader()
        if not columns:
            return
        sort_index = min(header.sortIndicatorSection(), len(columns) - 1)
        order = np.argsort(columns[sort_index].values, kind="stable")
        is_ascending = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        displayed = list(columns)
        if sort_index or not is_ascending:
            arrow = "▴" if is_ascending else "▾"
            displayed[sort_index] = displayed[sort_index]._replace(
                title=arrow + displayed[sort_index].title
            )

        self._is_updating = True
        has_new_shape = (len(order), len(columns)) != (len(model.order), len(model.columns))
        if has_new_shape:
            model.beginResetModel()
        has_new_titles = [column.title for column in displayed] != [
            column.title for column in model.columns
        ]
        model.columns = displayed
        model.order = order if is_ascending else order[::-1]
        if has_new_shape:
            model.endResetModel()
        if has_new_titles:
            header.viewport().update()
        self._select_item(selected)
        self._is_updating = False
        self._allocate_column_widths()
        self.viewport().update()

    def _select_item(self, item: int | None) -> None:
        """Select the row of `item`.

        Scroll to it only if `item` differs from the previous selection.
        """
        self.setAutoScroll(item != self._selected)
        self._selected = item
        if item is None or item >= len(self._model.order):
            self.clearSelection()
        else:
            self.selectRow(int(np.argmax(self._model.order == item)))
        self.setAutoScroll(True)

    def _measure_column(self, column: TableColumn) -> int:
        """Return the width in pixels that the title and, unless left-aligned, the cells need."""
        measure_text = self.fontMetrics().horizontalAdvance
        title_width = measure_text(column.title) + 5
        item_count = len(column.values)
        if column.is_left_aligned or not item_count:
            return title_width
        items = [int(column.values.argmin()), int(column.values.argmax())]
        if column.has_irregular_width:
            items += range(0, item_count, 1 + item_count // 60)
        return max(title_width, *(measure_text(column.format_item(item)) + 9 for item in items))

    def _allocate_column_widths(self) -> None:
        """Give each column its minimum width, and the remainder to the left-aligned columns."""
        columns = self._columns
        widths = [self._measure_column(column) for column in columns]
        has_optional = any(column.is_optional for column in columns)
        names = [
            column.format_item(item)
            for column in columns
            if column.is_left_aligned and has_optional
            for item in self._model.order
        ]
        name_width = max(map(self.fontMetrics().horizontalAdvance, names), default=0) + 9
        is_too_narrow = sum(widths[1:]) + name_width > self.viewport().width()
        for index, column in enumerate(columns):
            self.setColumnHidden(index, column.is_optional and is_too_narrow)
            if self.isColumnHidden(index):
                widths[index] = 0
        remaining_width = max(0, self.viewport().width() - sum(widths))
        stretched_indices = [
            index for index, column in enumerate(columns) if column.is_left_aligned
        ]
        stretched_indices = stretched_indices or list(range(len(columns)))
        for index in stretched_indices:
            widths[index] += remaining_width // len(stretched_indices)
        for index, width in enumerate(widths):
            self.setColumnWidth(index, width)

    def fit_height(self) -> None:
        height = self.verticalHeader().length() + self.horizontalHeader().sizeHint().height() + 2
        if self.horizontalScrollBar().isVisible():
            height += self.horizontalScrollBar().height()
        self.setFixedHeight(height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._allocate_column_widths()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.enter_pressed.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _on_selection(self) -> None:
        if self._is_updating:
            return
        if rows := self.selectionModel().selectedRows():
            self._selected = self.get_item_index(rows[0])
            self.item_selected.emit(self._selected)
