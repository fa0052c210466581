"""The learning curves of groups and of critters, as sampled running totals."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from smarts._jit import Floats, Integers, Records, inlined
from smarts.simulation.downsampling import (
    MAX_SAMPLES,
    collect_samples,
    compute_sample_interval,
    downsample_if_full,
)
from smarts.simulation.read_only import make_read_only
from smarts.tasks.critters.cell_types import Outcome
from smarts.tasks.critters.state import CritterRecord, History

COLUMNS = (
    "critter_steps",
    "meals",
    "bumps",
    "rests",
    "turns",
    "reinforcement",
    "strength",
    "alive",
    "berry_meals",
)
STEPS, MEALS, BUMPS, RESTS, TURNS, REINFORCEMENT, STRENGTH, ALIVE, BERRY_MEALS = range(len(COLUMNS))
FIRST_INTERVAL = 5
MAX_TRACKED_CRITTERS = 100  # only critters with a lower index have individual curves


def create_history(group_count: int, critter_count: int) -> History:
    tracked_count = min(critter_count, MAX_TRACKED_CRITTERS)
    return History(
        *(np.zeros((MAX_SAMPLES, count, len(COLUMNS))) for count in (group_count, tracked_count))
    )


def extend_history(history: History, group_count: int, critter_count: int) -> History:
    """Return `history` with capacity for `group_count` groups and `critter_count` critters."""
    if (group_count, min(critter_count, MAX_TRACKED_CRITTERS)) == tuple(
        samples.shape[1] for samples in history
    ):
        return history
    extended = create_history(group_count, critter_count)
    for new_samples, old_samples in zip(extended, history, strict=True):
        new_samples[:, : old_samples.shape[1]] = old_samples
    return extended


@inlined
def get_sample_interval(step: int) -> int:
    """Return the number of steps between samples once a run has reached `step`."""
    return compute_sample_interval(step, FIRST_INTERVAL)


@inlined
def get_critter_totals(body: CritterRecord) -> tuple[float, ...]:
    """Return the running totals of `body`, in the order of `COLUMNS`."""
    counts = body.outcomes
    steps = 0
    for count in counts:
        steps += count
    return (
        float(steps),
        float(counts[Outcome.ATE.value]),
        float(counts[Outcome.BUMPED_ROCK.value] + counts[Outcome.BUMPED_CRITTER.value]),
        float(counts[Outcome.RESTED.value]),
        float(counts[Outcome.TURNED.value]),
        body.reinforcement,
        body.strength,
        1.0 * body.alive,
        float(counts[Outcome.ATE_BERRY.value]),
    )


@inlined
def sum_totals(bodies: Records, group_totals: Floats, critter_totals: Floats) -> None:
    """Write the running totals of each group, and of the first `len(critter_totals)` critters."""
    group_totals.fill(0.0)
    for index in range(len(bodies)):
        group_row = group_totals[bodies[index].group]
        totals = get_critter_totals(bodies[index])
        for column in range(len(totals)):
            group_row[column] += totals[column]
            if index < len(critter_totals):
                critter_totals[index, column] = totals[column]


@inlined
def sample_if_due(history: History, bodies: Records, step: int) -> None:
    """Record the totals in `history` if `step` is a sampling step. Call after every step."""
    if step % FIRST_INTERVAL == 1:
        downsample_if_full(history.groups, step, FIRST_INTERVAL)
        downsample_if_full(history.critters, step, FIRST_INTERVAL)
    if step % FIRST_INTERVAL == 0 and step % get_sample_interval(step) == 0:
        sample = step // get_sample_interval(step)
        sum_totals(bodies, history.groups[sample], history.critters[sample])


class Totals(NamedTuple):
    critter_steps: int
    meals: int
    bumps: int
    rests: int
    reinforcement: float

    @classmethod
    def from_row(cls, row: Floats) -> Self:
        steps, meals, bumps, rests = (int(row[column]) for column in (STEPS, MEALS, BUMPS, RESTS))
        return cls(steps, meals, bumps, rests, float(row[REINFORCEMENT]))


class Curve(NamedTuple):
    """The running totals of a critter, a group or the population, up to the present step."""

    steps: Integers
    totals: Floats  # [sample, column]

    @classmethod
    def sum(cls, curves: Sequence[Self]) -> Self:
        totals = np.sum([curve.totals for curve in curves], axis=0)
        return make_read_only(cls(curves[0].steps, totals))

    def compute_rates(self, column: int, window: int = 1) -> Floats:
        """Return the mean of `column` per critter-step over the last `window` intervals.

        There is one value for each sample but the first. Only living critters take steps, so only
        they count; where there are none the value is 0.
        """
        end_indices = np.arange(1, len(self.steps))
        increments = self.totals[end_indices] - self.totals[np.maximum(end_indices - window, 0)]
        return increments[:, column] / np.maximum(increments[:, STEPS], 1)

    @property
    def alive(self) -> Floats:
        return self.totals[:, ALIVE]

    @property
    def strength(self) -> Floats:
        """The mean strength of the living critters."""
        return make_read_only(self.totals[:, STRENGTH] / np.maximum(self.alive, 1))


def build_curves(step: int, samples: Floats, current_totals: Floats) -> list[Curve]:
    """Return a curve for each row of `current_totals`, which holds the totals at `step`."""
    steps, totals = collect_samples(step, FIRST_INTERVAL, samples, current_totals)
    return [make_read_only(Curve(steps, totals[:, row])) for row in range(len(current_totals))]
