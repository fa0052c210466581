"""The panel that shows the agent's last update, or a planner's backup of one cell."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from smarts.simulation.base import Cell
from smarts.tasks.maze.dynamic_programming import PLANNING_METHODS
from smarts.tasks.maze.layout import DIRECTIONS
from smarts.ui.maze.snapshot import MazeSnapshot
from smarts.ui.maze.update_text import format_backup, format_last_update
from smarts.ui.widgets.basic import (
    ElidedLabel,
    LayoutIsolator,
    create_label,
    create_rich_label,
    set_export_properties,
)
from smarts.ui.widgets.layout import STRETCH, VerticalScrollArea, create_column, create_row
from smarts.ui.widgets.presentation_view import UpdateEquation
from smarts.ui.widgets.text_size import scale_with_text
from smarts.ui.widgets.update_equation import ProbabilityBars, format_paragraph


class UpdatePanel(QFrame):
    def __init__(
        self,
        drive_bar: QWidget,
        learning_widgets: Sequence[QWidget],
        back_button: QWidget,
        plan_button: QWidget,
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.status_label = ElidedLabel("text")
        self.update_label = create_rich_label()
        self.backup_label = create_rich_label()
        self.probability_bars = ProbabilityBars(DIRECTIONS)
        self._heading = create_label(role="heading")
        equation_container = LayoutIsolator(self.update_label)
        equation_container.setMinimumHeight(11 * self.fontMetrics().lineSpacing())
        step_layout = create_column(create_label("This step", "heading"), equation_container)
        self._pages = QStackedWidget()
        self._pages.setMinimumHeight(11 * self.fontMetrics().lineSpacing())
        scale_with_text(equation_container, self._pages)
        self._pages.addWidget(
            VerticalScrollArea(
                create_row(
                    (step_layout, 3),
                    (create_column(self.probability_bars.titled_layout, STRETCH), 2),
                    spacing=14,
                )
            )
        )
        self._pages.addWidget(
            VerticalScrollArea(create_column(self._heading, self.backup_label, STRETCH, spacing=3))
        )
        header = create_row(
            (self.status_label, 1), *learning_widgets, back_button, plan_button, spacing=3
        )
        self._learning_widgets = learning_widgets
        self._back_button = back_button
        back_button.hide()
        self.setLayout(create_column(header, drive_bar, (self._pages, 1), margin=8))

    @property
    def update_equation(self) -> UpdateEquation:
        if self._pages.currentIndex():
            return UpdateEquation(self._heading.text(), self.backup_label.text())
        return UpdateEquation(
            "This step",
            self.update_label.text() + format_paragraph(footer=self.status_label.text()),
        )

    def show_snapshot(self, snapshot: MazeSnapshot, selected_cell: Cell | None) -> None:
        self._pages.setCurrentIndex(snapshot.planner is not None)
        self._back_button.setVisible(snapshot.planner is not None)
        for widget in self._learning_widgets:
            widget.setVisible(snapshot.planner is None)
        if planner := snapshot.planner:
            cell = selected_cell or snapshot.plan.start
            settled_text = " Settled ✓" if planner.settled else ""
            self.status_label.setText(f"{PLANNING_METHODS[planner.method]}.{settled_text}")
            hint = "" if selected_cell else ": click any other cell"
            self._heading.setText(f"Backup of {cell}{hint}")
            set_export_properties(self._heading, text=f"Backup of {cell}")
            self.backup_label.setText(format_backup(planner, snapshot.plan, cell))
        else:
            optimal_text = "Optimal ✓  " if snapshot.policy_report.is_optimal else ""
            self.status_label.setText(optimal_text + snapshot.policy_report.path_summary)
            self.update_label.setText(format_last_update(snapshot.last_step, snapshot.params))
            self.probability_bars.show_step(snapshot.last_step)
