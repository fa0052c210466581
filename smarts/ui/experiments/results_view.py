"""The view of an experiment's results: curves, outcomes and tables."""

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QLabel, QStackedWidget, QTabWidget

from smarts.ui.experiments import table_columns
from smarts.ui.experiments.heat_map import HeatMap
from smarts.ui.experiments.outcomes import OutcomePlot
from smarts.ui.experiments.series import SeriesLayout
from smarts.ui.experiments.snapshot import DEATHS_FOOTNOTE, ResultsSnapshot
from smarts.ui.plots.plot import EXPORT_SIZE, Plot, PlotLine, format_legend
from smarts.ui.widgets.basic import (
    ALIGN_CENTER,
    ComboBox,
    create_label,
    create_rich_label,
    make_shrinkable,
    set_accessibility,
    set_export_properties,
)
from smarts.ui.widgets.layout import (
    STRETCH,
    create_card,
    create_column,
    create_panel,
    create_row,
    create_splitter,
)
from smarts.ui.widgets.panels import PanelToggle
from smarts.ui.widgets.tables import SortableTable

WELCOME = """<h3>One run proves little</h3>
<p>Choose what to vary, and press <b>Run experiment</b>.</p>
<p>Each setting is run many times, with different seeds.<br>
You get mean learning curves, and can open any single run.</p>"""


class ResultsView(QStackedWidget):
    run_selected = Signal(int)
    metric_selected = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.snapshot: ResultsSnapshot | None = None
        self._selected_item: int | None = None  # an item index in `settings_table`
        # (run index, group index), because the item index changes as runs finish
        self._selected_run: tuple[int, int] | None = None
        self.metric_box = set_accessibility(ComboBox(), "Measure", "What the plots show.")
        self.metric_box.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToContents)
        self.metric_box.activated.connect(lambda: self.metric_selected.emit())
        self.view_box = set_accessibility(
            ComboBox(), "Outcomes", "What the outcomes are plotted against."
        )
        self.view_box.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToContents)
        self.view_box.activated.connect(self.refresh_view)
        self.group_box = set_accessibility(
            ComboBox(), "Group", "The group that the heat map shows."
        )
        self.group_box.activated.connect(self.refresh_view)

        self._curve_title = make_shrinkable(create_label(role="heading"))
        self._curve_note = _create_note_label()
        self.curves = Plot(
            create_panel(create_column(self._curve_title, self._curve_note, margin=3, spacing=0)),
            "Curves",
        )
        self._title = make_shrinkable(create_label(role="heading"))
        self._description = _create_note_label()
        self.legend = make_shrinkable(create_rich_label())
        self.scatter = OutcomePlot()
        self.heat_map = HeatMap()
        self._outcome_stack = QStackedWidget()
        self._outcome_stack.addWidget(self.scatter)
        self._outcome_stack.addWidget(self.heat_map)
        self.outcome_card = create_card(
            create_column(
                self._title,
                self._description,
                self.legend,
                (self._outcome_stack, 1),
                margin=8,
                spacing=0,
            )
        )
        set_export_properties(self.outcome_card, minimumSize=EXPORT_SIZE)
        self.scatter.run_selected.connect(self.run_selected)
        self.heat_map.setting_selected.connect(self._select_setting)

        self.settings_table = SortableTable("Table of settings")
        self.runs_table = SortableTable("Table of runs")
        self.settings_table.item_selected.connect(self._select_item)
        self.runs_table.item_selected.connect(self._select_run)
        self.runs_table.clicked.connect(self._open_run)
        self.runs_table.enter_pressed.connect(self._open_run)
        self.tables = set_accessibility(QTabWidget(), "Tables")
        self.tables.addTab(self.settings_table, "Settings, with 95% intervals")
        self.tables.addTab(self.runs_table, "Runs: click one to open it")
        self.tables.currentChanged.connect(self.refresh_view)

        header = create_row(
            create_label("Measure"), self.metric_box, 8, self.view_box, self.group_box, STRETCH
        )
        plots = create_splitter("curves and outcomes", (self.curves, 560), (self.outcome_card, 470))
        tables = create_card(create_column(self.tables, margin=3))
        PanelToggle(self, "Tables", tables)
        body = create_splitter("results", (plots, 400), (tables, 260), vertical=True)
        welcome = create_rich_label(WELCOME)
        welcome.setAlignment(ALIGN_CENTER)
        self.addWidget(create_card(create_column(welcome)))
        self.addWidget(create_panel(create_column(header, (body, 1))))

    def _select_run(self, item: int) -> None:
        if self.snapshot:
            row_index, group = divmod(item, len(self.snapshot.groups))
            self._selected_run = int(self.snapshot.runs[row_index]), group

    def _open_run(self, index: QModelIndex) -> None:
        self._select_run(self.runs_table.get_item_index(index))
        if self._selected_run:
            self.run_selected.emit(self._selected_run[0])

    def _select_setting(self, setting: int) -> None:
        if self.snapshot:
            self._select_item(setting * len(self.snapshot.groups) + self.heat_map.group_index)

    def _select_item(self, item: int) -> None:
        self._selected_item = item
        self.refresh_view()

    def refresh_view(self) -> None:
        if self.snapshot:
            self.show_snapshot(self.snapshot)

    def _reset_controls(self, snapshot: ResultsSnapshot) -> None:
        self._selected_item = self._selected_run = None
        self.metric_box.clear()
        for name in snapshot.results.ranked_metrics:
            self.metric_box.addItem(snapshot.results.metrics[name].title, name)
        self.metric_box.setCurrentIndex(self.metric_box.findData(snapshot.metric))
        self.view_box.clear()
        has_several_parameters = len(snapshot.experiment.vary) > 1
        if has_several_parameters:
            self.view_box.addItem("Heat map")
        for axis, name in enumerate(snapshot.experiment.vary):
            self.view_box.addItem(f"Against {snapshot.experiment.format_short_title(name)}", axis)
        value_counts = [len(values) for values in snapshot.experiment.vary.values()]
        if has_several_parameters and 1 in value_counts[:2]:  # a heat map of one row shows little
            self.view_box.setCurrentIndex(1 + value_counts.index(max(value_counts)))
        self.view_box.setVisible(has_several_parameters)
        self.group_box.clear()
        self.group_box.addItems(snapshot.groups)
        self.setCurrentIndex(1)

    def show_snapshot(self, snapshot: ResultsSnapshot) -> None:
        if not self.snapshot or snapshot.results is not self.snapshot.results:
            self._reset_controls(snapshot)
        self.snapshot = snapshot
        series = SeriesLayout(snapshot, self.view_box.currentData() or 0, self._selected_item)
        self._show_curves(snapshot, series)
        self._show_outcomes(snapshot, series)
        if self.tables.currentWidget() is self.settings_table:
            self.settings_table.show_columns(
                table_columns.create_setting_columns(snapshot), self._selected_item
            )
            return
        item = None
        if self._selected_run:
            run, group = self._selected_run
            item = int(np.argmax(snapshot.runs == run)) * len(snapshot.groups) + group
        self.runs_table.show_columns(table_columns.create_run_columns(snapshot), item)

    def _show_curves(self, snapshot: ResultsSnapshot, series: SeriesLayout) -> None:
        metric = snapshot.results.metrics[snapshot.metric]
        chart = series.build_chart()
        self.curves.show_chart(chart)
        self._curve_title.setText(f"{metric.title}: means, with 95% intervals")
        note = f"{metric.description}."
        if any(line.name.endswith("†") for line in chart.lines):
            note += DEATHS_FOOTNOTE
        if snapshot.experiment.episodes and metric.is_rate and snapshot.experiment.edges[1] > 1:
            note += f" Each point is the mean of {snapshot.experiment.edges[1]:,} episodes."
        if chart.y_range:
            note += " The start is off the scale."
        export_note = note
        if series.note:
            note += f"{series.note}: click a setting to see its own."
            export_note += f"{series.note}."
        self._curve_note.setText(note)
        set_export_properties(self._curve_note, text=export_note)

    def _show_outcomes(self, snapshot: ResultsSnapshot, series: SeriesLayout) -> None:
        metric = snapshot.results.metrics[snapshot.metric]
        is_heat_map = self.view_box.count() > 1 and self.view_box.currentIndex() == 0
        shows_one_group = is_heat_map and len(snapshot.groups) > 1
        self.group_box.setVisible(shows_one_group)
        group_text = f" of {self.group_box.currentText()}" if shows_one_group else ""
        interval_text = snapshot.results.describe_interval(snapshot.metric)
        self._title.setText(f"{metric.title}{group_text} {interval_text}")
        has_low_survival = snapshot.has_low_survival
        if is_heat_map:
            has_low_survival = has_low_survival[:, self.group_box.currentIndex()]
        footnote = DEATHS_FOOTNOTE if has_low_survival.any() else ""
        self._description.setText(f"{metric.description}.{footnote}")
        no_points = np.zeros(0)
        legend_lines = [
            PlotLine(
                series.format_series_name(series_index),
                no_points,
                no_points,
                series.get_color(series_index),
                symbol=series.get_symbol(series_index),
            )
            for series_index in series.legend_series
        ]
        self.legend.setText(format_legend(legend_lines))
        self.legend.setVisible(not (is_heat_map or series.is_single_series))
        self._outcome_stack.setCurrentIndex(int(is_heat_map))
        self.heat_map.group_index = self.group_box.currentIndex()
        self.scatter.show_series(series)
        self.heat_map.show_snapshot(snapshot)


def _create_note_label() -> QLabel:
    return make_shrinkable(create_label(role="muted", wrap=True))
