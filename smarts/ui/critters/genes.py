"""The Genes view: the parent that each gene came from, and what was learned since birth."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Signal
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from smarts.tasks.critters.features import build_input_vector
from smarts.tasks.critters.params import Group
from smarts.tasks.critters.state import ACTION_COUNT, ACTION_NAMES
from smarts.ui.critters import inheritance_text
from smarts.ui.critters.inheritance_text import (
    PARENT_LETTERS,
    Gene,
    get_crossover_masks,
    get_gene_layers,
    get_mutation_masks,
    get_weight_layers,
)
from smarts.ui.critters.network_view_model import (
    DEFAULT_ROW_COUNT,
    InputRow,
    NetworkDiagram,
    build_input_rows,
    build_table_row,
)
from smarts.ui.critters.snapshot import CritterSnapshot
from smarts.ui.critters.weight_grid import CellInfo, WeightGrid
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import (
    ALIGN_CENTER,
    ALIGN_LEFT,
    ComboBox,
    ElidedLabel,
    create_rich_label,
    make_shrinkable,
    set_accessibility,
)
from smarts.ui.widgets.layout import VerticalScrollArea, create_column, create_row
from smarts.ui.widgets.number_format import format_exact, format_rounded, round_up
from smarts.ui.widgets.text_size import scale_with_text

BLOCK_TITLES = ("From parent", "Genes", "Learned since")
BLOCK_COLUMN_COUNT = ACTION_COUNT + 1  # columns in a block, with the gap after it
MAX_TABLE_ROWS = 100


class WeightSlice(NamedTuple):
    """The part of a brain's weights that is displayed at one time."""

    title: str
    layer: int
    targets: range


def list_weight_slices(group: Group) -> list[WeightSlice]:
    units = range(group.shape.hidden_unit_count)
    pages = (units[first : first + ACTION_COUNT] for first in units[::ACTION_COUNT])
    return [
        WeightSlice("W: hidden → actions", 0, range(ACTION_COUNT)),
        *(
            WeightSlice(f"V: inputs → units {page[0] + 1}–{page[-1] + 1}", 1, page)
            for page in pages
        ),
    ]


class GeneGrid(WeightGrid):
    """Three blocks side by side. A weight has the same position in each block."""

    gene_clicked = Signal(object)  # a Gene
    snapshot: CritterSnapshot
    weight_slice: WeightSlice
    gene: Gene  # the gene whose history is displayed

    def __init__(self) -> None:
        super().__init__("Genes and learning")
        self.setMinimumHeight(130)

    def build_rows(self, diagram: NetworkDiagram) -> list[InputRow]:
        group = diagram.group
        if group.hidden_units and not self.weight_slice.layer:
            units = range(group.shape.hidden_unit_count + 1)
            return [
                InputRow(
                    unit, inheritance_text.format_hidden_name(group, unit), " " if unit == 0 else ""
                )
                for unit in units
            ]
        if not group.observation_spec.is_table:
            return build_input_rows(diagram)
        # The visited rows, and the current row with enough neighbours to fill the grid.
        used = {
            *np.flatnonzero(diagram.brain.visited)[:MAX_TABLE_ROWS].tolist(),
            *diagram.active_inputs,
        }
        unused = [row.unit for row in build_input_rows(diagram) if row.unit not in used]
        return [
            build_table_row(group.observation_spec, unit)
            for unit in sorted([*used, *unused[: max(0, DEFAULT_ROW_COUNT - len(used))]])
        ]

    def _extract_block(
        self, layers: tuple[np.ndarray, np.ndarray], rows: list[InputRow]
    ) -> np.ndarray:
        """Return the values of `layers` in `weight_slice` and `rows`, indexed [line, column]."""
        return layers[self.weight_slice.layer][
            np.ix_(self.weight_slice.targets, [row.unit for row in rows])
        ].T

    def _compute_blocks(self, rows: list[InputRow]) -> tuple[np.ndarray, np.ndarray]:
        genes = self._extract_block(get_gene_layers(self.snapshot), rows)
        return genes, self._extract_block(get_weight_layers(self.snapshot), rows) - genes

    def compute_scales(self) -> tuple[float, float]:
        """Use one scale for genes and learned changes, so that they can be compared."""
        return round_up(max(0.5, float(np.abs(self._compute_blocks(self._all_rows)).max()))), 1.0

    def update_layout(self) -> None:
        self.columns = range(len(BLOCK_TITLES) * BLOCK_COLUMN_COUNT - 1)
        self.fit_geometry(1.5)

    def get_cell_rect(self, line: int, column: int) -> QRectF:
        if column < 0:
            return QRectF(self._left - self.pitch - 2, self._rows_top, self.pitch, self.pitch)
        x, y = self._left + column * self._column_width, self._rows_top + line * self.pitch
        return QRectF(x, y, self._column_width, self.pitch)

    def draw_content(self, painter: QPainter) -> None:
        if not self.rows:
            return
        self.draw_caption(painter, QRectF(0, 0, self._left - 6, self._header_height))
        self._draw_headings(painter)
        self.draw_inputs(painter)
        self._draw_parent_letters(painter)
        for block, values in enumerate(self._compute_blocks(self.rows), 1):
            self.draw_weights(painter, values, 0, block * BLOCK_COLUMN_COUNT)
        gene = self.gene
        targets = self.weight_slice.targets
        selected_rects = [
            self.get_cell_rect(line, block * BLOCK_COLUMN_COUNT + targets.index(gene.target))
            for line, row in enumerate(self.rows)
            if (self.weight_slice.layer, row.unit) == (gene.layer, gene.source)
            and gene.target in targets
            for block in range(len(BLOCK_TITLES))
        ]
        bounds = QRectF(0, 0, self._right - 0.5, self.height())
        self.draw_outlines(
            painter, [rect.adjusted(-1, -1, 1, 1) & bounds for rect in selected_rects]
        )

    def _draw_headings(self, painter: QPainter) -> None:
        colours = theme.get_theme()
        line_height = self.fontMetrics().height()
        for block, title in enumerate(BLOCK_TITLES):
            left = self.get_cell_rect(0, block * BLOCK_COLUMN_COUNT).left()
            if block:
                x = round(left - self._column_width / 2) + 0.5
                bottom = self.get_cell_rect(len(self.rows), 0).top()
                painter.setPen(QColor(colours.border))
                painter.drawLine(QLineF(x, 0, x, bottom))
            painter.setFont(
                self.get_scaled_font(self._column_width * BLOCK_COLUMN_COUNT / (6.5 * line_height))
            )
            painter.setPen(QColor(colours.text))
            painter.drawText(
                QRectF(left - 20, 0, ACTION_COUNT * self._column_width + 40, line_height),
                ALIGN_CENTER,
                title,
            )
            painter.setFont(self.get_scaled_font(min(0.85, 1.1 * self._column_width / line_height)))
            painter.setPen(QColor(colours.muted))
            for offset, target in enumerate(self.weight_slice.targets):
                name = (
                    f"h{target + 1}"
                    if self.weight_slice.layer
                    else ACTION_NAMES[target].split()[-1]
                )
                painter.save()
                painter.translate(left + (offset + 0.5) * self._column_width, self._rows_top - 3)
                painter.rotate(-90)
                painter.drawText(
                    QRectF(0, -line_height, 4 * line_height, 2 * line_height), ALIGN_LEFT, name
                )
                painter.restore()
        painter.setFont(self.font())

    def _draw_parent_letters(self, painter: QPainter) -> None:
        """Draw the letter of each gene's parent, in inverted colours if the gene mutated."""
        birth = self.snapshot.birth
        if not birth:
            return
        colours = theme.get_theme()
        is_mutated = self._extract_block(get_mutation_masks(birth), self.rows)
        pens = [QPen(QColor(colour)) for colour in (colours.muted, colours.text, colours.card)]
        size = min(self.pitch, 1.3 * self._column_width) / self.fontMetrics().height()
        painter.setFont(self.get_scaled_font(min(0.85, size)))
        crossover_mask = self._extract_block(get_crossover_masks(birth), self.rows)
        for (line, offset), is_from_second in np.ndenumerate(crossover_mask):
            rect = self.get_cell_rect(line, offset)
            if is_mutated[line, offset]:
                painter.fillRect(rect.adjusted(1, 0.5, -1, -0.5), QColor(colours.text))
            painter.setPen(pens[2 if is_mutated[line, offset] else int(is_from_second)])
            painter.drawText(rect, ALIGN_CENTER, PARENT_LETTERS[int(is_from_second)])
        painter.setFont(self.font())

    def get_gene_at(self, line: int, column: int) -> Gene | None:
        offset = column % BLOCK_COLUMN_COUNT
        targets = self.weight_slice.targets
        if offset >= len(targets):
            return None
        return Gene(self.weight_slice.layer, targets[offset], self.rows[line].unit)

    def describe_cell(self, line: int, column: int) -> CellInfo:
        gene = self.get_gene_at(line, column)
        if not gene:
            return CellInfo()
        snapshot = self.snapshot
        source = ""
        gene_value = gene.get_value(get_gene_layers(snapshot))
        weight = gene.get_value(get_weight_layers(snapshot))
        if birth := snapshot.birth:
            source = f", from {PARENT_LETTERS[int(gene.get_value(get_crossover_masks(birth)))]}"
            if gene.get_value(get_mutation_masks(birth)):
                source += ", mutated"
        name = gene.format_name(snapshot.group)
        return CellInfo(
            f"Gene “{name}” = {format_exact(gene_value)}{source}\n"
            f"Learned since: {format_exact(weight - gene_value)}"
        )

    def activate_cell(self, line: int, column: int) -> None:
        if gene := self.get_gene_at(line, column):
            self.gene_clicked.emit(gene)

    def choose_default_gene(self) -> Gene:
        """Return the mutated gene of largest magnitude in the grid, or else the largest gene."""
        rows = self._all_rows
        birth = self.snapshot.birth
        magnitudes = np.abs(self._extract_block(get_gene_layers(self.snapshot), rows))
        if birth:
            is_mutated = self._extract_block(get_mutation_masks(birth), rows)
            if is_mutated.any():
                magnitudes = np.where(is_mutated, magnitudes, -1)
        line, offset = divmod(int(magnitudes.argmax()), magnitudes.shape[1])
        return Gene(self.weight_slice.layer, self.weight_slice.targets[offset], rows[line].unit)


class GenesView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.grid = GeneGrid()
        self.legend_label = ElidedLabel()
        self.parents_label = create_rich_label()
        self.gene_label = create_rich_label()
        self.slice_selector = set_accessibility(ComboBox(), "Layer", "Which of its genes to show.")
        self._selected_gene: Gene | None = None
        self.grid.gene_clicked.connect(self._toggle_gene)
        self.slice_selector.activated.connect(lambda: self._toggle_gene(None))
        text_area = VerticalScrollArea(
            create_row(
                (make_shrinkable(self.parents_label), 1),
                (make_shrinkable(self.gene_label), 1),
                spacing=12,
            )
        )
        text_area.setFixedHeight(8 * self.fontMetrics().lineSpacing() + 20)
        scale_with_text(text_area)
        self.setLayout(
            create_column(
                text_area,
                (self.grid, 1),
                create_row(self.slice_selector, (self.legend_label, 1)),
                spacing=2,
            )
        )

    def _toggle_gene(self, gene: Gene | None) -> None:
        """Select `gene`, or deselect it if it is already selected."""
        self._selected_gene = None if gene == self._selected_gene else gene
        self.show_snapshot(self.grid.snapshot)

    def get_displayed_gene(self, snapshot: CritterSnapshot) -> Gene:
        """Return the gene whose history is displayed for `snapshot`."""
        if not (self.grid.rows and self.grid.snapshot is snapshot):
            self.show_snapshot(snapshot)
        return self.grid.gene

    def show_snapshot(self, snapshot: CritterSnapshot) -> None:
        group = snapshot.group
        grid = self.grid
        weight_slices = list_weight_slices(snapshot.group)
        if not grid.rows or grid.snapshot.group.shape != group.shape:
            self.slice_selector.clear()
            self.slice_selector.addItems([weight_slice.title for weight_slice in weight_slices])
            self.slice_selector.setVisible(len(weight_slices) > 1)
            self._selected_gene = None
        grid.snapshot = snapshot
        grid.weight_slice = weight_slices[self.slice_selector.currentIndex()]
        grid.caption = group.name if snapshot.has_other_groups else ""
        # Only a table highlights an input: the row of the critter's current observation.
        inputs = build_input_vector(group.observation_spec, snapshot.situation.to_observation())
        grid.show_diagram(
            NetworkDiagram(
                snapshot.brain, inputs=inputs if group.observation_spec.is_table else None
            )
        )
        grid.gene = self._selected_gene or grid.choose_default_gene()
        self.parents_label.setText(inheritance_text.format_parents(snapshot))
        self.gene_label.setText(inheritance_text.format_gene_history(snapshot, grid.gene))
        self.legend_label.setText(
            "Click a gene. Boxed: mutated. Hollow: negative. "
            f"Full square: {format_rounded(grid.weight_scale)}."
        )
