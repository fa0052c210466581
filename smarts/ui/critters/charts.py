"""Chart builders for the plots of a critter world."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from smarts.tasks.critters.evolution_state import Generations
from smarts.tasks.critters.metrics import (
    BERRY_MEALS,
    BUMPS,
    MEALS,
    REINFORCEMENT,
    RESTS,
    STEPS,
    Curve,
)
from smarts.tasks.critters.state import MAX_STRENGTH
from smarts.ui.critters.scene import get_group_colour, get_group_symbol
from smarts.ui.critters.snapshot import WorldSnapshot
from smarts.ui.plots.plot import SYMBOLS, Chart, PlotLine
from smarts.ui.widgets import theme

type SeriesExtractor = Callable[[Curve], tuple[np.ndarray, np.ndarray]]
_get_strength_series: SeriesExtractor = attrgetter("steps", "strength")
_get_alive_series: SeriesExtractor = attrgetter("steps", "alive")


class AbandonedRun(NamedTuple):
    """The history of the branch that was abandoned by rewinding."""

    curves: Sequence[Curve] = ()  # by group
    generations: Mapping[str, Generations] = {}


NO_ABANDONED_RUN = AbandonedRun()


class ChartSources(NamedTuple):
    snapshot: WorldSnapshot
    critter_curve: tuple[str, Curve] | None  # the name and curve of the selected critter
    tracked_curve: tuple[str, Curve] | None = None
    abandoned_run: AbandonedRun = NO_ABANDONED_RUN
    fork_step: int = 0  # the step at which `abandoned_run` was abandoned

    def iter_baseline_series(self, rate: str) -> Iterator[PlotLine]:
        """Yield a horizontal line for each baseline, at the attribute `rate` of its `Rates`."""
        steps = np.array([0, max(10, self.snapshot.steps)])
        grey = theme.get_theme().muted
        for (name, rates), dashes in zip(self.snapshot.baselines, "┈╌", strict=False):
            yield PlotLine(
                name.split()[0], steps, np.full(2, getattr(rates, rate)), grey, 1, dashes=dashes
            )

    def iter_abandoned_series(
        self, extract_series: SeriesExtractor, name: str, sum_groups: bool = False
    ) -> Iterator[PlotLine]:
        """Yield grey lines for `abandoned_run`, of which the first is labelled `name`.

        They start at `fork_step`. The shared history is smoothed differently in each run, and
        would look like two different histories.
        """
        curves = self.abandoned_run.curves
        curves = [Curve.sum(curves)] if sum_groups and curves else curves
        grey = theme.get_theme().muted
        for index, (steps, values) in enumerate(map(extract_series, curves)):
            first = max(0, int(np.searchsorted(steps, self.fork_step, "right")) - 1)
            label = name if index == 0 else ""
            yield PlotLine(label, steps[first:], values[first:], grey, is_faint=True)


def get_smoothing_window(curve: Curve) -> int:
    """Return the number of intervals to average over. Single intervals are too noisy to read."""
    return 1 + len(curve.steps) // 20


def _make_rate_extractor(column: int) -> SeriesExtractor:
    def extract_series(curve: Curve) -> tuple[np.ndarray, np.ndarray]:
        has_steps = np.diff(curve.totals[:, STEPS]) > 0
        rates = curve.compute_rates(column, get_smoothing_window(curve))[has_steps]
        if len(rates) == 1:  # a line needs two points
            return curve.steps[:2], rates.repeat(2)
        return curve.steps[1:][has_steps], rates

    return extract_series


def _make_comparison_builder(
    extract_series: SeriesExtractor,
    y_top: float = 0,
    is_per_critter: bool = True,
    baseline_rate: str = "",
) -> Callable[[ChartSources], Chart]:
    """Return a chart builder with a line per group and a thin line for the selected critter."""

    def build_chart(sources: ChartSources) -> Chart:
        snapshot = sources.snapshot
        colours = theme.get_theme()
        lines = [
            PlotLine(
                group.name,
                *extract_series(curve),
                get_group_colour(group),
                symbol=get_group_symbol(group),
            )
            for group, curve in zip(snapshot.groups, snapshot.curves, strict=True)
        ]
        if not is_per_critter:
            # Counts are often equal, so earlier lines are wider and show behind later ones.
            lines = [
                line._replace(width=1.8 + 1.2 * (len(lines) - index))
                for index, line in enumerate(lines, 1)
            ]
        if len(lines) == 1:
            lines = [lines[0]._replace(name="all critters", color=colours.accent, symbol="")]
        if sources.critter_curve and is_per_critter:
            name, curve = sources.critter_curve
            # With evolution, this curve is noisy enough to hide the groups' lines, so it is faint.
            lines.insert(
                0,
                PlotLine(name, *extract_series(curve), colours.text, 1, bool(snapshot.generations)),
            )
        if baseline_rate:
            lines += sources.iter_baseline_series(baseline_rate)
        return Chart(
            [*sources.iter_abandoned_series(extract_series, "before"), *lines],
            snapshot.changes,
            min_y_limit=y_top,
        )

    return build_chart


def _build_behaviour_chart(sources: ChartSources) -> Chart:
    colours = theme.get_theme()
    total_curve = Curve.sum(sources.snapshot.curves)
    columns_and_colours = {
        "meals": (MEALS, colours.positive),
        "bumps": (BUMPS, colours.negative),
        "rests": (RESTS, colours.series["purple"]),
    }
    if sources.snapshot.params.pays_berry_reward:
        columns_and_colours["berry meals"] = (BERRY_MEALS, colours.series["orange"])
    lines = [
        PlotLine(name, *_make_rate_extractor(column)(total_curve), colour, symbol=symbol)
        for (name, (column, colour)), symbol in zip(
            columns_and_colours.items(), SYMBOLS, strict=False
        )
    ]
    if sources.critter_curve:
        curve = sources.critter_curve[1]
        lines[:0] = [
            PlotLine("", *_make_rate_extractor(column)(curve), colour, 1, is_faint=True)
            for column, colour in columns_and_colours.values()
        ]
        lines[0] = lines[0]._replace(name=sources.critter_curve[0])
    lines[:0] = sources.iter_abandoned_series(
        _make_rate_extractor(MEALS), "meals before", sum_groups=True
    )
    return Chart(
        [*lines, *sources.iter_baseline_series("meals")], sources.snapshot.changes, min_y_limit=0.1
    )


def _build_survival_chart(sources: ChartSources) -> Chart:
    colours = theme.get_theme()
    total_curve = Curve.sum(sources.snapshot.curves)
    critter_count = max(1, len(sources.snapshot.bodies))
    alive = total_curve.alive * MAX_STRENGTH / critter_count
    lines = [
        PlotLine("survivors' strength", *_get_strength_series(total_curve), colours.accent),
        PlotLine("alive ▸", total_curve.steps, alive, colours.series["orange"], symbol=SYMBOLS[1]),
    ]
    if sources.critter_curve:
        name, curve = sources.critter_curve
        lines.insert(0, PlotLine(name, *_get_strength_series(curve), colours.text, 1))
    lines[:0] = sources.iter_abandoned_series(
        _get_strength_series, "strength before", sum_groups=True
    )
    return Chart(
        lines, sources.snapshot.changes, min_y_limit=MAX_STRENGTH, right_axis_limit=critter_count
    )


def _build_tracked_value_chart(sources: ChartSources) -> Chart:
    name, curve = sources.tracked_curve or ("Click a square in the inspector", None)
    x, y = (curve.steps, curve.totals[:, 0]) if curve else (np.zeros(0), np.zeros(0))
    return Chart([PlotLine(name, x, y, theme.get_theme().accent)], sources.snapshot.changes)


def _find_last_shared_generation(old: Generations, new: Generations) -> int:
    """Return the index in `old` of the last generation that it shares with `new`.

    Their values may be means over different intervals, so cumulative sums are compared.
    """
    _, *shared_indices = np.intersect1d(old.numbers, new.numbers, return_indices=True)
    old_sums, new_sums = (
        np.cumsum((run.mean_fitness + run.diversity) * np.diff(run.numbers, prepend=0))[indices]
        for run, indices in zip((old, new), shared_indices, strict=True)
    )
    return int(shared_indices[0][np.isclose(old_sums, new_sums, rtol=1e-12)].max(initial=0))


def _make_generation_builder(
    attribute: str, name: str, include_best: bool = False
) -> Callable[[ChartSources], Chart]:
    """Return a chart builder that plots `attribute` of `Generations` for each evolving group.

    If `include_best` is True, each group also gets a thin line for its best fitness.
    """

    def build_chart(sources: ChartSources) -> Chart:
        snapshot = sources.snapshot
        colours = theme.get_theme()
        abandoned_lines: list[PlotLine] = []
        lines: list[PlotLine] = []
        for group in snapshot.groups:
            generations = snapshot.generations.get(group.name)
            if not generations:
                continue
            if old := sources.abandoned_run.generations.get(group.name):
                first = _find_last_shared_generation(old, generations)
                x, y = old.numbers[first:], getattr(old, attribute)[first:]
                label = "" if abandoned_lines else "before"
                abandoned_lines.append(PlotLine(label, x, y, colours.muted, is_faint=True))
            line = PlotLine(
                name, generations.numbers, getattr(generations, attribute), colours.accent
            )
            if len(snapshot.groups) > 1:
                line = line._replace(
                    name=group.name, color=get_group_colour(group), symbol=get_group_symbol(group)
                )
            elif generations.completed_count == 1:  # a single point is invisible without a symbol
                line = line._replace(symbol=SYMBOLS[0])
            if include_best:
                best_line = PlotLine(
                    "" if lines else "best",
                    generations.numbers,
                    generations.best_fitness,
                    line.color,
                    1,
                    symbol=SYMBOLS[1] if generations.completed_count == 1 else "",
                    is_faint=len(snapshot.generations) > 1,
                )
                lines.append(best_line)
            lines.append(line)
        return Chart([*abandoned_lines, *lines], x_label="gen.", min_y_limit=1)

    return build_chart


GENERATION_PLOTS = ("fitness", "diversity")
EVOLUTION_PLOTS = (*GENERATION_PLOTS, "meals")
DEFAULT_PLOTS = ("reinforcement", "behaviour", "survival")
GROUP_PLOTS = ("reinforcement", "meals", "alive")
CHART_BUILDERS: dict[str, Callable[[ChartSources], Chart]] = {
    "reinforcement": _make_comparison_builder(
        _make_rate_extractor(REINFORCEMENT), y_top=1, baseline_rate="reinforcement"
    ),
    "behaviour": _build_behaviour_chart,
    "survival": _build_survival_chart,
    "meals": _make_comparison_builder(
        _make_rate_extractor(MEALS), y_top=0.1, baseline_rate="meals"
    ),
    "bumps": _make_comparison_builder(
        _make_rate_extractor(BUMPS), y_top=0.05, baseline_rate="bumps"
    ),
    "rests": _make_comparison_builder(
        _make_rate_extractor(RESTS), y_top=0.1, baseline_rate="rests"
    ),
    "strength": _make_comparison_builder(_get_strength_series, y_top=MAX_STRENGTH),
    "alive": _make_comparison_builder(_get_alive_series, y_top=3, is_per_critter=False),
    "fitness": _make_generation_builder("mean_fitness", "mean", include_best=True),
    "diversity": _make_generation_builder("diversity", "spread of a gene"),
    "followed": _build_tracked_value_chart,
}
