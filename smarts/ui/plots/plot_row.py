"""A row of plots, each with a menu that selects its chart."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QToolButton, QWidget

from smarts.ui.plots.plot import Chart, Plot
from smarts.ui.widgets import text_size
from smarts.ui.widgets.basic import (
    format_tooltip,
    make_shrinkable,
    set_accessibility,
    set_export_properties,
)
from smarts.ui.widgets.commands import create_action, create_menu_button
from smarts.ui.widgets.layout import STRETCH, create_panel, create_row
from smarts.ui.widgets.text_size import scale_with_text

OPTIONAL_TITLE_WORDS = " per step| number| from optimal| by generation| of genes"
MIN_PLOT_WIDTH_PIXELS = 160  # at the normal text size


class PlotRow[Sources](QWidget):
    def __init__(
        self,
        charts: Mapping[str, Callable[[Sources], Chart]],
        titles: Mapping[str, str],
        tooltip: str,
        *options: QAction,
    ) -> None:
        super().__init__()
        self.charts = charts
        self._titles = titles
        self._sources: Sources | None = None
        self._refresh_schedule = itertools.cycle((0, 1, "idle", 2, "tables", "idle"))
        self.chart_names = list(charts)[:3]
        self.plots: list[Plot] = []
        self._headings: list[QToolButton] = []
        self._chart_actions: list[tuple[str, QAction]] = []
        for plot_index, name in enumerate(self.chart_names):
            actions = [
                create_action(
                    self, titles[chart_name], partial(self.select_chart, plot_index, chart_name)
                )
                for chart_name in charts
            ]
            self._chart_actions += zip(charts, actions, strict=True)
            heading = set_export_properties(
                create_menu_button(titles[name], [*actions, None, *options]), text=titles[name]
            )
            heading.setToolTip(format_tooltip(f"{tooltip} Click to plot something else."))
            heading.setStyleSheet("QToolButton { font-weight: bold; padding: 0; }")
            self._headings.append(heading)
            self.plots.append(
                Plot(
                    make_shrinkable(create_panel(create_row(heading, STRETCH))),
                    f"Plot {plot_index + 1}",
                )
            )
        self.setMinimumHeight(90 + 3 * self.fontMetrics().lineSpacing())
        scale_with_text(self)
        self.setLayout(create_row(*((plot, 1) for plot in self.plots)))

    def select_chart(self, plot_index: int, name: str) -> None:
        self.chart_names[plot_index] = name
        title = self._titles[name]
        set_export_properties(set_accessibility(self._headings[plot_index], title), text=title)
        self._fit_headings()
        if self._sources is not None:
            self.show_sources(self._sources, [plot_index])

    def set_hidden_charts(self, names: Sequence[str]) -> None:
        """Hide the charts in `names` from the menus, and show all others."""
        for name, action in self._chart_actions:
            action.setVisible(name not in names)

    def refresh_plots(self) -> None:
        if self._sources is not None:
            self.show_sources(self._sources, range(3))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            QTimer.singleShot(0, self, self._fit_plots)  # once the headings have the new font too

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_plots()

    def _fit_plots(self) -> None:
        for plot_index, plot in enumerate(self.plots):
            plot.setVisible(plot_index < self._visible_plot_count)
        self._fit_headings()

    def minimumSizeHint(self) -> QSize:
        return QSize(MIN_PLOT_WIDTH_PIXELS, self.minimumHeight())

    @property
    def _visible_plot_count(self) -> int:
        """The number of plots that fit in the current width, from 1 to 3."""
        return min(
            3, max(1, int(self.width() / text_size.get_text_scale()) // MIN_PLOT_WIDTH_PIXELS)
        )

    def _fit_headings(self) -> None:
        """Fit each title to its plot by removing `OPTIONAL_TITLE_WORDS`, and then by eliding it."""
        for heading, name in zip(self._headings, self.chart_names, strict=True):
            title = self._titles[name]
            metrics = heading.fontMetrics()
            available_width = self.width() // self._visible_plot_count - 35
            if metrics.horizontalAdvance(title) > available_width:
                title = re.sub(OPTIONAL_TITLE_WORDS, "", title)
            heading.setText(
                f"{metrics.elidedText(title, Qt.TextElideMode.ElideRight, available_width)} ▾"
            )

    @property
    def plots_by_name(self) -> dict[str, QWidget]:
        return dict(zip(("Left plot", "Middle plot", "Right plot"), self.plots, strict=True))

    def show_throttled(self, sources: Sources, is_dropping_frames: bool) -> bool:
        """Update the plots, and return whether the caller should update its tables.

        If `is_dropping_frames`, each call updates at most one plot or the tables, in rotation.
        """
        scheduled = next(self._refresh_schedule)
        self.show_sources(
            sources, [index for index in range(3) if index == scheduled or not is_dropping_frames]
        )
        return scheduled == "tables" or not is_dropping_frames

    def show_sources(self, sources: Sources, plot_indices: Sequence[int]) -> None:
        self._sources = sources
        for plot_index in plot_indices:
            self.plots[plot_index].show_chart(self.charts[self.chart_names[plot_index]](sources))
