"""The report card view: each probe situation, the critter's action, and whether it is sensible."""

from PySide6.QtWidgets import QGridLayout, QWidget

from smarts.tasks.critters.params import Group
from smarts.tasks.critters.report_card import ProbeResult
from smarts.ui.critters.evaluation_cache import GroupReport
from smarts.ui.critters.sensor_view import SensorView
from smarts.ui.widgets.basic import ElidedLabel, create_label, set_accessibility
from smarts.ui.widgets.layout import STRETCH, VerticalScrollArea, create_column, create_panel

SENSOR_VIEW_TOOLTIP = "Up is the way that the critter faces."
COLUMN_TOOLTIPS = {
    "Situation": "A made-up situation, with nothing else near. Asking does not change the run.",
    "What it does": "The action with its highest Q-value, judged by the present rewards.",
    "Its group": "How many of its group's living critters would be sensible. Up to 20 are asked.",
}


class _ReportRow:
    def __init__(self, grid: QGridLayout, row: int) -> None:
        self.sensor_view = SensorView(58, "Situation", SENSOR_VIEW_TOOLTIP)
        self.title = create_label(wrap=True)
        self.action_label = ElidedLabel("text")
        self.result_label = ElidedLabel()
        self.group_label = create_label(role="muted")
        answer = create_panel(
            create_column(STRETCH, self.action_label, self.result_label, STRETCH, spacing=0)
        )
        self.widgets: list[QWidget] = [self.sensor_view, self.title, answer, self.group_label]
        for column, widget in enumerate(self.widgets):
            grid.addWidget(widget, row, column)

    def show_result(self, group: Group, result: ProbeResult, group_summary: str) -> None:
        self.sensor_view.show_situation(group, result.situation)
        self.title.setText(result.title)
        probability = "" if result.action is None else f", {result.chance:.0%} of the time"
        self.action_label.setText(f"{result.action_description.capitalize()}{probability}")
        self.result_label.color_name = "positive" if result.sensible else "negative"
        self.result_label.setText("✓ Sensible" if result.sensible else f"✗ Better: {result.advice}")
        self.group_label.setText(group_summary)


class ReportView(VerticalScrollArea):
    def __init__(self) -> None:
        self.score_label = ElidedLabel("text")
        self.rows = list[_ReportRow]()
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(10)
        for column, (heading, tooltip) in zip((1, 2, 3), COLUMN_TOOLTIPS.items(), strict=True):
            self._grid.addWidget(
                set_accessibility(create_label(heading, "heading"), heading, tooltip), 0, column
            )
        self._grid.setColumnStretch(2, 1)
        super().__init__(create_column(self.score_label, self._grid, STRETCH))
        set_accessibility(self, "Report card")

    def show_report(self, group: Group, report: GroupReport) -> None:
        card = report.card
        # Far cells reach the edge of a sensor view, so they need more spacing.
        self._grid.setVerticalSpacing(12 if group.observation_spec.has_sight else 3)
        self.score_label.setText(
            f"It would be sensible in {card.score} of these {len(card)} situations."
        )
        while len(self.rows) < len(card):
            self.rows.append(_ReportRow(self._grid, 1 + len(self.rows)))
        for index, row in enumerate(self.rows):
            for widget in row.widgets:
                widget.setVisible(index < len(card))
        for row, result, count in zip(self.rows, card, report.sensible_counts, strict=False):
            group_summary = (
                f"✓ {count} of {report.evaluated_count}" if report.evaluated_count else ""
            )
            row.show_result(group, result, group_summary)
