"""Computes and caches report cards and baselines in the worker thread, while they are visible."""

import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from smarts.tasks.critters.baselines import Rates, get_baseline_cache_key, references
from smarts.tasks.critters.observation import Situation
from smarts.tasks.critters.report_card import ReportCard, build_probes, evaluate_probes
from smarts.tasks.critters.world import World
from smarts.ui.session.runner import Runner

MAX_EVALUATED_CRITTERS = 20  # of a group
CACHE_TTL_SECONDS = 0.4  # during a run, which evaluating every frame would slow
SLOW_SNAPSHOT_SECONDS = 0.005
TTL_COST_FACTOR = 8  # during a run, a slow result is kept for this multiple of its compute time


class GroupReport(NamedTuple):
    card: ReportCard
    sensible_counts: list[int]  # per probe, the number of evaluated group members that pass
    evaluated_count: int


class EvaluationCache:
    """The GUI thread sets `report_indices`, `needs_baselines` and `what_if_queries`."""

    def __init__(self, runner: Runner, is_painting: Callable[[], bool]) -> None:
        self.report_indices: set[int | None] = set()
        self.needs_baselines = False
        self._snapshots: dict[int, tuple[object, float, Any]] = {}
        self.what_if_queries: list[tuple[int | None, Situation]] = []  # (critter index, situation)
        self._runner = runner
        self._is_painting = is_painting
        self._reports: dict[int, tuple[object, float, GroupReport]] = {}
        self._baselines: tuple[object, list[tuple[str, Rates]]] = None, []

    def get_what_if_situations(self, index: int) -> list[Situation]:
        return [
            situation for queried_index, situation in self.what_if_queries if queried_index == index
        ]

    def get_critter_snapshots[Snapshot](
        self, world: World, indices: Iterable[int], capture_snapshot: Callable[[int], Snapshot]
    ) -> dict[int, Snapshot]:
        """Return `capture_snapshot(index)` for each of `indices`.

        While the runner is dropping frames, slow snapshots (of very large brains) are reused.
        """
        cached = self._snapshots if self._runner.is_dropping_frames else {}
        self._snapshots = {}
        key = id(world), world.revision
        for index in indices:
            cached_key, expiry_time, snapshot = cached.get(index, (None, 0.0, None))
            if cached_key != key or time.monotonic() >= expiry_time:
                start_time = time.monotonic()
                snapshot = capture_snapshot(index)
                duration = time.monotonic() - start_time
                expiry_time = start_time + duration
                if duration > SLOW_SNAPSHOT_SECONDS:
                    expiry_time += min(TTL_COST_FACTOR * duration, CACHE_TTL_SECONDS)
            self._snapshots[index] = key, expiry_time, snapshot
        return {index: entry[2] for index, entry in self._snapshots.items()}

    def get_report(self, world: World, index: int) -> GroupReport | None:
        self._reports = {
            cached_index: entry
            for cached_index, entry in self._reports.items()
            if cached_index in self.report_indices
        }
        if index not in self.report_indices:
            return None
        params, expiry_time, report = self._reports.get(index, (None, 0.0, None))
        is_fresh = params is world.params and time.monotonic() < expiry_time
        if not (is_fresh and self._runner.is_running):
            start_time = time.monotonic()
            report = _compute_report(world, index)
            expiry_time = start_time + max(
                CACHE_TTL_SECONDS, TTL_COST_FACTOR * (time.monotonic() - start_time)
            )
            self._reports[index] = world.params, expiry_time, report
        return report

    def get_baselines(self, world: World) -> list[tuple[str, Rates]]:
        if not self.needs_baselines:
            return []
        # Baselines take a second in a large world, which would stall a stroke at every cell.
        if not self._is_painting():
            key = get_baseline_cache_key(world)
            if key != self._baselines[0]:
                self._baselines = key, list(references(world).items())
        return self._baselines[1]


def _compute_report(world: World, index: int) -> GroupReport:
    critter = world.critters[index]
    bodies = world.state.bodies
    probes = build_probes(critter.group, world.params, world.state.grid.cells)
    group_members = np.flatnonzero(bodies["alive"] & (bodies["group"] == critter.body.group))
    evaluated = group_members[:MAX_EVALUATED_CRITTERS].tolist()
    cards = {
        member: evaluate_probes(world.critters[member].brain.what_if, probes)
        for member in {index, *evaluated}
    }
    sensible_counts = [
        sum(cards[member][probe_index].sensible for member in evaluated)
        for probe_index in range(len(probes))
    ]
    return GroupReport(cards[index], sensible_counts, len(evaluated))
