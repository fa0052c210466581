"""Updates the plots and tables of a critter world."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtGui import QAction

from smarts.tasks.critters.cell_types import BUMP_OUTCOMES, Outcome
from smarts.tasks.critters.metrics import MAX_TRACKED_CRITTERS, Curve
from smarts.tasks.critters.params import Params
from smarts.tasks.critters.scenario import WorldScenario
from smarts.ui.critters.charts import (
    CHART_BUILDERS,
    DEFAULT_PLOTS,
    EVOLUTION_PLOTS,
    GENERATION_PLOTS,
    GROUP_PLOTS,
    NO_ABANDONED_RUN,
    ChartSources,
)
from smarts.ui.critters.scene import get_group_colour, get_group_symbol
from smarts.ui.critters.selection import Selection
from smarts.ui.critters.snapshot import CritterSnapshot, WorldSnapshot
from smarts.ui.critters.time_series import TimeSeries
from smarts.ui.plots.plot_row import PlotRow
from smarts.ui.session.rewind import TimelineStatus
from smarts.ui.widgets import theme
from smarts.ui.widgets.tables import SortableTable, TableColumn, create_count_column
from smarts.ui.widgets.text_size import scale_with_text


class Statistics:
    def __init__(self, selection: Selection, baselines_action: QAction) -> None:
        self._selection = selection
        tooltip = "Means over living critters, smoothed. Thin lines are the selected critter."
        self.plots = PlotRow(CHART_BUILDERS, WorldScenario.PLOTS, tooltip, baselines_action)
        self.critter_table = SortableTable("List of critters")
        self.group_table = SortableTable("Table of groups")
        self.group_table.hide()
        min_width = self.group_table.fontMetrics().horizontalAdvance(
            "● Netw Alive Strength Earns 0.000"
        )
        self.group_table.setMinimumWidth(min_width + 16)
        scale_with_text(self.group_table)
        # The index and history of the selected critter, if the engine records no curve for it.
        self._untracked = -1, TimeSeries()
        self._forks = (0, 0)
        self._abandoned = NO_ABANDONED_RUN, 0  # the abandoned run and its fork step
        self._evolves = False
        self.plots.set_hidden_charts(GENERATION_PLOTS)

    def reset_history(self) -> None:
        """Discard the recorded time series, after the world has been replaced."""
        self._untracked = -1, TimeSeries()
        self._selection.time_series = TimeSeries()
        self._forks = (0, 0)

    def choose_plots(self, params: Params, requested: Sequence[str] = ()) -> None:
        has_several_groups = len(params.all_groups) > 1
        self._evolves = params.evolves
        self.group_table.setVisible(has_several_groups)
        self.plots.set_hidden_charts(() if self._evolves else GENERATION_PLOTS)
        defaults: Sequence[str] = DEFAULT_PLOTS
        if self._evolves:
            defaults = EVOLUTION_PLOTS
        elif has_several_groups:
            defaults = GROUP_PLOTS
        for index, name in enumerate(list(dict.fromkeys([*requested, *defaults]))[:3]):
            self.plots.select_chart(index, name)

    def show_snapshot(
        self,
        snapshot: WorldSnapshot,
        timeline_status: TimelineStatus,
        selected: int | None,
        is_dropping_frames: bool,
    ) -> None:
        if timeline_status.forks != self._forks:
            self._forks = timeline_status.forks
            for time_series in (self._untracked[1], self._selection.time_series):
                time_series.discard_from(timeline_status.forks[1])
        if timeline_status.abandoned is not self._abandoned[0]:
            self._abandoned = (
                timeline_status.abandoned or NO_ABANDONED_RUN,
                timeline_status.forks[1],
            )
        has_several_groups = len(snapshot.groups) > 1
        if (
            has_several_groups == self.group_table.isHidden()
            or bool(snapshot.generations) != self._evolves
        ):
            self.choose_plots(snapshot.params)

        critter = None if selected is None else snapshot.critter_snapshots.get(selected)
        critter_curve = self._get_named_curve(critter, snapshot.steps) if critter else None
        sources = ChartSources(
            snapshot,
            critter_curve,
            self._selection.update_tracked_curve(snapshot),
            *self._abandoned,
        )
        if self.plots.show_throttled(sources, is_dropping_frames):
            self.critter_table.show_columns(build_critter_columns(snapshot), selected)
            if has_several_groups:
                self.group_table.show_columns(build_group_columns(snapshot))
                self.group_table.fit_height()

    def _get_named_curve(self, snapshot: CritterSnapshot, step: int) -> tuple[str, Curve]:
        if snapshot.index < MAX_TRACKED_CRITTERS:
            return snapshot.name.lower(), snapshot.curve
        if snapshot.index != self._untracked[0]:
            self._untracked = snapshot.index, TimeSeries()
        return snapshot.name.lower(), self._untracked[1].add_point(step, snapshot.curve.totals[-1])


def build_critter_columns(snapshot: WorldSnapshot) -> list[TableColumn]:
    bodies = snapshot.bodies
    colours = theme.get_theme()
    alive = bodies["alive"]
    strength = bodies["strength"]
    outcomes = bodies["outcomes"]
    bumps = outcomes[:, BUMP_OUTCOMES].sum(axis=1)

    def get_text_colour(index: int) -> str:
        return colours.text if alive[index] else colours.muted

    def format_strength(index: int) -> str:
        if alive[index]:
            warning = "⚠ " if bodies["diverged"][index] else ""
            return f"{warning}{strength[index]:,.0f}"
        return "removed" if bodies["removed"][index] else "dead"

    def get_number_colour(index: int) -> str:
        return get_group_colour(snapshot.groups[bodies["group"][index]])

    params = snapshot.params
    meals_tooltip, berries_tooltip = (
        ("Plants eaten by day and berries at night.", "Berries eaten by day and plants at night.")
        if params.day_length
        else ("Plants eaten.", "Berries eaten.")
    )
    zero_strength_effect = "dies" if params.starvation else "lives on"
    counts = {
        "Age": (bodies["age"], "How many decisions it has made."),
        "Meals": (outcomes[:, Outcome.ATE], meals_tooltip),
        "Berry": (outcomes[:, Outcome.ATE_BERRY], berries_tooltip),
        "Bumps": (bumps, "Moves into a rock or a critter."),
    }
    # The table has space for only one of these columns, and the inspector also shows the age.
    del counts["Age" if params.pays_berry_reward else "Berry"]
    return [
        TableColumn(
            "#",
            np.arange(len(bodies)),
            lambda index: str(index + 1),
            "Its number.",
            get_number_colour,
        ),
        TableColumn(
            "Strength",
            strength,
            format_strength,
            f"Out of 3,000. At 0 it {zero_strength_effect}. ⚠ marks weights that diverged.",
            get_text_colour,
        ),
        *(
            create_count_column(title, values, tooltip, get_text_colour)
            for title, (values, tooltip) in counts.items()
        ),
    ]


def build_group_columns(snapshot: WorldSnapshot) -> list[TableColumn]:
    groups = snapshot.groups

    def create_column(
        title: str, metric: str, number_format: str, initial_values: ArrayLike = 0
    ) -> TableColumn:
        """Create the column of `metric`. At step 0, which has none, use `initial_values`."""
        values = np.broadcast_to(initial_values, len(groups))
        tooltip = ""
        if metric in snapshot.metrics:
            values = np.array(snapshot.metrics[metric].by_group)
            tooltip = f"{snapshot.metrics[metric].description} ({metric})."
        return TableColumn(
            title,
            values,
            lambda index: format(values[index], number_format).replace("-", "−"),
            tooltip,
        )

    curves = snapshot.curves
    return [
        TableColumn(
            "Group",
            np.arange(len(groups)),
            lambda index: f"{get_group_symbol(groups[index])} {groups[index].name}",
            get_color=lambda index: get_group_colour(groups[index]),
            is_left_aligned=True,
        ),
        create_column("Alive", "alive", ",.0f", [curve.alive[-1] for curve in curves]),
        create_column(
            "Strength", "final_strength", ",.0f", [curve.strength[-1] for curve in curves]
        ),
        create_column("Earns", "late_reinforcement", "z,.1f"),
        create_column("Meals", "late_meals", ".3f"),
        create_column("Bumps", "late_bumps", ".3f")._replace(is_optional=True),
    ]
