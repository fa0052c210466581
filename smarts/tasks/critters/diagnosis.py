"""A one-line diagnosis of a failing run: a measurement, and any setting that prevents success.

It gives no advice: the current parameters need not be those that produced the weights.
"""

from typing import NamedTuple, Self

import numpy as np

from smarts._jit import Floats, Records
from smarts.agents.learner import Learner
from smarts.params.learner_class_field import LEARNER_FIELD, LearnerClass, MissingLearner
from smarts.tasks.critters.cell_types import CELL_SPECS, NIGHT_CELL_SPECS, Texture
from smarts.tasks.critters.evolution_diagnosis import diagnose_evolution
from smarts.tasks.critters.evolution_state import (
    Generations,
    get_bodies_before_births,
    summarize_generations,
)
from smarts.tasks.critters.metrics import (
    BERRY_MEALS,
    BUMPS,
    MEALS,
    REINFORCEMENT,
    RESTS,
    STEPS,
    TURNS,
    get_sample_interval,
)
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.state import MAX_STRENGTH, State

WINDOW_STEPS = 500
# Healthy critters rest often around step 1,500, so a moderate rest rate counts only from this age.
MIN_CONVERGED_AGE = 3500


class FoodRewards(NamedTuple):
    """The rewards of the food types that are on the grid."""

    by_day: list[float]  # one for each food type
    at_night: list[float]  # equal to `by_day` in a world without nights

    @classmethod
    def from_state(cls, state: State, params: Params) -> Self:
        foods = [
            food
            for food in (Texture.PLANT, Texture.BERRY)
            if (state.grid.cells == food.value).any()
        ]
        night_specs = NIGHT_CELL_SPECS if params.day_length else CELL_SPECS
        return cls(
            by_day=[CELL_SPECS[food].reward(params) for food in foods],
            at_night=[night_specs[food].reward(params) for food in foods],
        )

    @property
    def max_reward(self) -> float:
        return max(self.by_day + self.at_night, default=0)

    @property
    def changes_sign(self) -> bool:
        """Whether some food's reward is positive only by day, or only at night."""
        return any(
            (day > 0) != (night > 0) for day, night in zip(self.by_day, self.at_night, strict=True)
        )

    @property
    def has_unrewarded_phase(self) -> bool:
        """Whether no food has a positive reward by day, or none at night, so resting is optimal."""
        return self.changes_sign and len(self.by_day) == 1


class GroupMeasurements(NamedTuple):
    """The inputs to the diagnosis of one group."""

    params: Params
    group: Group
    bodies: Records
    steps: int
    recent_totals: Floats  # over about the last `WINDOW_STEPS` steps
    stuck_critters: list[tuple[int, int]]  # (index, TURNS or BUMPS) of those that do nothing else
    food: FoodRewards
    generations: Generations | None  # None unless `group` evolves


def diagnose_world(state: State, params: Params) -> str | None:
    """Return the diagnosis of the first failing group, or None if there is none."""
    bodies = get_bodies_before_births(state)
    steps = int(state.grid.counters[0].step)
    food = FoodRewards.from_state(state, params)
    window_steps = WINDOW_STEPS
    if food.changes_sign:  # resting for a whole day or night may be optimal, so include both
        window_steps = max(window_steps, 2 * params.day_length)
    interval = get_sample_interval(steps)
    last_sample = steps // interval
    first_sample = max(0, last_sample - -(-window_steps // interval))
    group_totals, critter_totals = (
        samples[last_sample] - samples[first_sample] for samples in state.history
    )
    tracked_bodies = bodies[: len(critter_totals)]
    meals = critter_totals[:, MEALS] + critter_totals[:, BERRY_MEALS]
    is_unfed = tracked_bodies["alive"] & (critter_totals[:, STEPS] >= window_steps) & (meals == 0)
    turns, rests, bumps = critter_totals[:, [TURNS, RESTS, BUMPS]].T
    threshold = 0.95 * critter_totals[:, STEPS]
    # If turning costs nothing it ties with resting, so a spinning critter sometimes rests.
    # So does a healthy young critter, hence the minimum age.
    is_idle = (
        (tracked_bodies["age"] >= MIN_CONVERGED_AGE)
        & (turns > rests)
        & (turns + rests >= threshold)
    )
    is_stuck_by_column = {TURNS: (turns >= threshold) | is_idle, BUMPS: bumps >= threshold}
    stuck_critters = [
        (int(index), column)
        for column, is_stuck in is_stuck_by_column.items()
        for index in np.flatnonzero(is_unfed & is_stuck)
    ]
    for group_index, group in enumerate(params.all_groups):
        is_member = (bodies["group"] == group_index) & ~bodies["removed"]
        stuck_members = [(index, column) for index, column in stuck_critters if is_member[index]]
        member_bodies = bodies[["alive", "diverged", "strength"]][is_member]
        generations = (
            summarize_generations(state.evolution, group_index)
            if state.evolution and group.evolves
            else None
        )
        measurements = GroupMeasurements(
            params,
            group,
            member_bodies,
            steps,
            group_totals[group_index],
            stuck_members,
            food,
            generations,
        )
        diagnosis = _diagnose_group(measurements) if len(member_bodies) else None
        if diagnosis:
            return f"{group.name}: {diagnosis}" if len(params.all_groups) > 1 else diagnosis
    return None


def _diagnose_group(measurements: GroupMeasurements) -> str | None:
    total_count = len(measurements.bodies)
    diverged_count = int(measurements.bodies["diverged"].sum())
    if diverged_count:
        return f"The weights of {_format_share(diverged_count, total_count)} have diverged."
    food_obstacle = _describe_food_obstacle(measurements.food)
    if measurements.generations is not None:
        if food_obstacle:
            return food_obstacle
        diagnosis = diagnose_evolution(
            measurements.group, measurements.generations, measurements.recent_totals, total_count
        )
        # The remaining checks concern learning, which does not converge in a short generation.
        if (
            diagnosis
            or not measurements.group.learning_rate
            or (measurements.group.generation_length or 0) < MIN_CONVERGED_AGE
        ):
            return diagnosis
    symptom = _describe_symptom(measurements)
    obstacle = food_obstacle or _describe_learning_obstacle(measurements.group)
    return f"{symptom} {obstacle}" if symptom and obstacle else symptom


def _describe_symptom(measurements: GroupMeasurements) -> str | None:
    """Return the most serious measurement that is outside its healthy range."""
    total_count = len(measurements.bodies)
    is_alive = measurements.bodies["alive"]
    dead_count = total_count - int(is_alive.sum())
    if dead_count >= total_count / 4:
        return f"{_format_share(dead_count, total_count).capitalize()} starved."
    critter_steps = measurements.recent_totals[STEPS]
    rest_rate = (
        measurements.recent_totals[RESTS] / critter_steps
        if critter_steps and measurements.steps >= WINDOW_STEPS
        else 0.0
    )
    max_rest_rate = 0.3 if _get_age(measurements) >= MIN_CONVERGED_AGE else 0.85
    if measurements.food.has_unrewarded_phase:
        max_rest_rate = (1 + max_rest_rate) / 2
    if rest_rate > max_rest_rate:
        return f"They rest {rest_rate:.0%} of the time."
    if measurements.stuck_critters:
        index, column = measurements.stuck_critters[0]
        behaviour = "spins on the spot" if column == TURNS else "keeps bumping into things"
        return f"Critter {index + 1} {behaviour}."
    if measurements.bodies["strength"][is_alive].mean() >= MAX_STRENGTH / 3:
        return None
    if measurements.params.starvation:
        return "They are starving."
    if measurements.recent_totals[REINFORCEMENT] < 0 and not _is_exploring(measurements):
        return "They lose more than they gain."
    return None


def _get_age(measurements: GroupMeasurements) -> int:
    """Return the current generation's age or, on the step of a birth, the previous one's."""
    length = measurements.group.generation_length
    return (
        (measurements.steps - 1) % length + 1
        if length and measurements.steps
        else measurements.steps
    )


def _is_exploring(measurements: GroupMeasurements) -> bool:
    """Return whether the age rule still explores, which is harmless without starvation."""
    group = measurements.group
    can_learn = group.learning_rate and not group.frozen and measurements.food.max_reward > 0
    return bool(
        can_learn
        and group.choice == "age"
        and 0 < (group.exploitation_rate or 0) * measurements.steps < 1
    )


def _format_share(count: int, total_count: int) -> str:
    return f"all {total_count:,}" if count == total_count > 1 else f"{count:,} of {total_count:,}"


def _describe_food_obstacle(food: FoodRewards) -> str | None:
    if not food.by_day:
        return "There is nothing to eat."
    return "No food has a reward above 0." if food.max_reward <= 0 else None


def _describe_learning_obstacle(group: Group) -> str | None:
    """Return a setting that rules out learning, or acting on what is learned."""
    if group.frozen:
        return "Their learning is frozen."
    if group.learner:  # it need not read any of the parameters below
        message = f"{LEARNER_FIELD.format_value(group.learner)} has no method called learn."
        return message if _has_no_learn_method(group.learner) else None
    if not group.learning_rate:
        return "With η = 0 they learn nothing."
    if group.choice == "random":
        return "They choose their actions at random."
    if group.choice == "age" and not group.exploitation_rate:
        return "With E = 0 they choose their actions at random."
    return None


def _has_no_learn_method(learner_class: LearnerClass) -> bool:
    return learner_class.learn is Learner.learn and not issubclass(learner_class, MissingLearner)
