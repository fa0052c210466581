"""What experiments and homework measure in a critter world."""

from collections.abc import Sequence

import numpy as np

from smarts._jit import Floats, Integers
from smarts.errors import InputError
from smarts.simulation.metrics import (
    CancellationCheck,
    CurveMetric,
    MetricSet,
    RunMetrics,
    TotalMetric,
    run_to_step,
    select_samples,
)
from smarts.tasks.critters.metrics import COLUMNS
from smarts.tasks.critters.scenario import WorldScenario
from smarts.tasks.critters.world import World

_RATE_NAMES = ("meals", "bumps", "rests", "reinforcement")
_RATE_UNIT = "per critter and step, counting the dead as 0"
_EVOLUTION_CURVES = {
    "best_fitness": CurveMetric(
        "Best fitness", "The highest in the last generation to end", is_maximized=True
    ),
    "mean_fitness": CurveMetric("Mean fitness", "The mean of the last generation to end"),
    "diversity": CurveMetric("Diversity", "The spread of genes in the last generation to end"),
}


def _measure_world(world: World, edges: Integers, check_cancelled: CancellationCheck) -> RunMetrics:
    run_to_step(world, int(edges[-1]), check_cancelled)
    samples = np.array(
        [select_samples(edges, curve.steps, curve.totals) for curve in world.group_curves]
    )
    sums = dict(zip(COLUMNS, np.moveaxis(samples, -1, 0), strict=True))  # each is [group, edge]
    critter_counts = np.array([group.count for group in world.groups])
    records = world.reported_bodies
    generation_counts, evolution_curves = _measure_generations(world, edges)

    totals = {name: values[:, -1] for name, values in sums.items()}
    totals["critters"] = critter_counts
    totals["diverged"] = np.bincount(records["group"], records["diverged"], len(critter_counts))
    totals["generations"] = generation_counts

    group_curves = {
        f"late_{name}": np.diff(sums[name]) / np.diff(edges)
        for name in (*_RATE_NAMES, "berry_meals")
    }
    group_curves["final_strength"] = sums["strength"][:, 1:]
    group_curves["share_alive"] = sums["alive"][:, 1:]
    divisors = np.maximum(critter_counts, 1)[:, np.newaxis]
    curves = {name: values / divisors for name, values in group_curves.items()}
    return RunMetrics(totals, curves | evolution_curves)


def _measure_generations(world: World, edges: Integers) -> tuple[Floats, dict[str, Floats]]:
    """Return each group's count of completed generations, and curves of the latest one.

    A curve is 0 until the first generation has ended.
    """
    completed_counts = np.zeros(len(world.groups))
    curves = np.zeros((len(_EVOLUTION_CURVES), len(world.groups), len(edges) - 1))
    generations_by_group = world.generations
    for group_index, group in enumerate(world.groups):
        generations = generations_by_group.get(group.name)
        if generations and group.generation_length:
            numbers, *columns = (np.append(0, column) for column in generations)
            completed_counts[group_index] = generations.completed_count
            edge_numbers = edges[1:] // group.generation_length
            curves[:, group_index] = select_samples(edge_numbers, numbers, np.transpose(columns)).T
    return completed_counts, dict(zip(_EVOLUTION_CURVES, curves, strict=True))


def _has_berry_reward(scenarios: Sequence[WorldScenario]) -> bool:
    return any(scenario.params.pays_berry_reward for scenario in scenarios)


def _list_omitted_metrics(scenarios: Sequence[WorldScenario]) -> list[str]:
    names = []
    if not _has_berry_reward(scenarios):
        names += ["berry_meals", "late_berry_meals"]
    if not any(scenario.params.evolves for scenario in scenarios):
        names += ["generations", *_EVOLUTION_CURVES]
    return names


def _select_headlines(scenarios: Sequence[WorldScenario]) -> Sequence[str]:
    if _has_berry_reward(scenarios):
        return "late_meals", "late_berry_meals", "share_alive"
    return "late_meals", "share_alive"


def _check_has_critters(scenario: WorldScenario) -> None:
    if not scenario.size.agent_count:
        raise InputError("There are no critters.")


WORLD_METRIC_SETS = {
    "step": MetricSet(
        totals={
            "critters": TotalMetric("How many began"),
            "alive": TotalMetric("How many survived"),
            "diverged": TotalMetric("How many have weights that diverged"),
            "critter_steps": TotalMetric("Steps taken by living critters"),
            "meals": TotalMetric("Meals in the whole run"),
            "bumps": TotalMetric("Bumps in the whole run"),
            "rests": TotalMetric("Rests in the whole run"),
            "reinforcement": TotalMetric("The sum of all reinforcements", float),
            "berry_meals": TotalMetric("Meals that paid the berry reward, in the whole run"),
            "generations": TotalMetric("Generations that have ended", is_maximized=True),
        },
        curves={
            **{
                f"late_{name}": CurveMetric(
                    name.title(), f"{name.title()} {_RATE_UNIT}", is_rate=True
                )
                for name in _RATE_NAMES
            },
            "final_strength": CurveMetric("Strength", "Mean strength, counting the dead as 0"),
            "share_alive": CurveMetric("Share alive", "The share that is alive"),
            "late_berry_meals": CurveMetric(
                "Berry meals", f"Meals that paid the berry reward, {_RATE_UNIT}", is_rate=True
            ),
            **_EVOLUTION_CURVES,
        },
        select_headlines=_select_headlines,
        default_length=5000,
        measure_run=_measure_world,
        check_scenario=_check_has_critters,
        list_omitted=_list_omitted_metrics,
        weight_total="critters",
    )
}
