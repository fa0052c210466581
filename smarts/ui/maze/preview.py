"""A preview dialog in which the user assigns an ambiguous maze's symbols, start and goal."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QLineEdit, QWidget

from smarts.errors import InputError, format_count, quote_value
from smarts.simulation.base import Cell
from smarts.tasks.maze.loader import build_scenario
from smarts.tasks.maze.parsers.grid import NUMBER
from smarts.tasks.maze.parsers.import_options import AmbiguousMazeError, ImportOptions
from smarts.tasks.maze.parsers.symbol_mapping import map_grid_to_plan
from smarts.tasks.maze.parsers.symbol_tables import MEANINGS
from smarts.tasks.maze.search import find_shortest_path_length
from smarts.ui.maze.symbol_grid_view import SymbolGridView
from smarts.ui.widgets.basic import ComboBox, create_label, set_accessibility
from smarts.ui.widgets.commands import create_action, create_button
from smarts.ui.widgets.layout import (
    STRETCH,
    VerticalScrollArea,
    create_card,
    create_column,
    create_row,
    fit_to_screen,
)

StandardButton = QDialogButtonBox.StandardButton
type AcceptCallback = Callable[[Callable[[], object]], object]  # receives a maze factory
MAX_IMMEDIATE_CELL_COUNT = 40_000  # the validation of a larger maze is debounced


class ImportPreviewDialog(QDialog):
    def __init__(
        self, parent: QWidget, title: str, ambiguity: AmbiguousMazeError, on_accept: AcceptCallback
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(f"{title} – SMARTS")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._grid = ambiguity.grid
        self._on_accept = on_accept
        self._debounce_timer = QTimer(self, singleShot=True, interval=250)
        self._debounce_timer.timeout.connect(self._validate_options)
        self.grid_view = set_accessibility(SymbolGridView(self._grid), "Preview")
        self.grid_view.clicked.connect(self._on_click)
        self.status = create_label(wrap=True)
        self.status.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.buttons = QDialogButtonBox(StandardButton.Open | StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._meaning_boxes: dict[str, ComboBox] = {}
        self._position_edits: dict[str, QLineEdit] = {}
        self._tools = QActionGroup(self)
        side_layout = create_column(
            create_label("What each symbol means", "heading"),
            (
                VerticalScrollArea(
                    create_column(self._create_symbol_controls(ambiguity.known_options), STRETCH)
                ),
                1,
            ),
            create_label("Start and goal", "heading"),
            self._create_position_controls(ambiguity.known_options),
            create_label(
                "Choose one and click a cell, or type its row and column.", "muted", wrap=True
            ),
            margin=10,
        )
        self.setLayout(
            create_column(
                create_label(ambiguity.cause, wrap=True),
                (
                    create_row(
                        (create_card(create_column(self.grid_view, margin=6)), 1),
                        create_card(side_layout),
                    ),
                    1,
                ),
                create_row((self.status, 1), self.buttons),
                margin=10,
                spacing=8,
            )
        )
        fit_to_screen(self, QSize(860, 500))
        self._validate_options()

    def _create_symbol_controls(self, known_options: ImportOptions) -> QGridLayout:
        layout = QGridLayout()
        counts = self._grid.counts
        for row_index, symbol in enumerate(sorted(counts, key=lambda symbol: -counts[symbol])):
            name = "blank" if symbol == " " else symbol[:12]
            combo_box = self._meaning_boxes[symbol] = set_accessibility(
                ComboBox(), f"Meaning of {name}"
            )
            combo_box.addItems(
                [
                    meaning.title()
                    for meaning in MEANINGS
                    if meaning != "exit" or NUMBER.fullmatch(symbol)
                ]
            )
            combo_box.setPlaceholderText("Choose…")
            combo_box.setCurrentIndex(
                combo_box.findText(known_options.legend.get(symbol, "").title())
            )
            combo_box.currentIndexChanged.connect(partial(self._on_meaning, combo_box))
            widgets = (
                create_label(name, "heading"),
                combo_box,
                create_label(format_count(counts[symbol], "cell"), "muted"),
            )
            for column_index, widget in enumerate(widgets):
                layout.addWidget(widget, row_index, column_index)
        layout.setColumnMinimumWidth(0, 3 * self.fontMetrics().height())
        layout.setColumnStretch(1, 1)
        return layout

    def _create_position_controls(self, known_options: ImportOptions) -> QGridLayout:
        layout = QGridLayout()
        for row_index, (name, cell) in enumerate(
            (("Start", known_options.start), ("Goal", known_options.goal))
        ):
            tooltip = f"A click on the maze then places the {name.lower()}."
            tool = create_action(self._tools, name, lambda: None, tooltip=tooltip, checkable=True)
            has_start = bool(known_options.start) or "start" in known_options.legend.values()
            tool.setChecked(name == ("Goal" if has_start else "Start"))
            line_edit = QLineEdit(
                _format_cell(cell) if cell else "", placeholderText="by its symbol"
            )
            line_edit.textChanged.connect(self._on_change)
            self._position_edits[name] = set_accessibility(
                line_edit, f"{name} at", "Row, column. Both count from 0."
            )
            button = create_button(tool)
            layout.addWidget(button, row_index, 0)
            button.setMinimumWidth(4 * self.fontMetrics().height())
            layout.addWidget(line_edit, row_index, 1)
        return layout

    def _on_meaning(self, combo_box: ComboBox, _: int) -> None:
        if line_edit := self._position_edits.get(combo_box.currentText()):
            line_edit.clear()  # the symbol now determines the position
        self._on_change()

    def _on_click(self, cell: Cell) -> None:
        self._position_edits[self._tools.checkedAction().text()].setText(_format_cell(cell))

    def _on_change(self) -> None:
        if self._grid.codes.size > MAX_IMMEDIATE_CELL_COUNT:
            self.buttons.button(StandardButton.Open).setEnabled(False)
            self._debounce_timer.start()
        else:
            self._validate_options()

    def _read_legend(self) -> dict[str, str]:
        meanings = {
            symbol: combo_box.currentText().lower()
            for symbol, combo_box in self._meaning_boxes.items()
        }
        return {symbol: meaning for symbol, meaning in meanings.items() if meaning}

    def _read_options(self) -> ImportOptions:
        start, goal = (
            line_edit.text().strip() or None for line_edit in self._position_edits.values()
        )
        legend = self._read_legend()
        unassigned = [quote_value(symbol) for symbol in self._meaning_boxes if symbol not in legend]
        if unassigned:
            raise InputError(f"Choose a meaning for {', '.join(unassigned)}.")
        return ImportOptions.from_arguments(legend, start, goal)

    def _validate_options(self) -> None:
        options = ImportOptions(self._read_legend())
        role = ""
        try:
            options = self._read_options()
            plan = map_grid_to_plan(self._grid, options).plan
            height, width = plan.tiles.shape
            path_length = find_shortest_path_length(plan)
            path_text = (
                f"The shortest path has {format_count(path_length, 'move')}." if path_length else ""
            )
            message = f"{width:,} × {height:,} cells. {path_text}"
            options = options._replace(start=plan.start)
        except InputError as error:
            message = error.cause if isinstance(error, AmbiguousMazeError) else str(error)
            role = "error"
        self.grid_view.show_options(options)
        self.status.setText(message)
        self.status.setProperty("role", role)
        self.status.style().polish(self.status)
        self.buttons.button(StandardButton.Open).setEnabled(not role)

    @override
    def accept(self) -> None:
        grid = self._grid
        options = self._read_options()
        super().accept()
        self._on_accept(lambda: build_scenario(grid, options).start())


def _format_cell(cell: Cell) -> str:
    return f"{cell[0]}, {cell[1]}"
