"""The critter world as a simulation type."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from smarts.params.learner_class_field import MissingLearner
from smarts.simulation.base import Simulation
from smarts.simulation.metrics import MetricSet
from smarts.simulation.spec import CompileJob, SimulationSpec
from smarts.tasks.critters import precompile
from smarts.tasks.critters.brain import Brain
from smarts.tasks.critters.experiment_metrics import WORLD_METRIC_SETS
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.scenario import WorldScenario
from smarts.tasks.critters.world import World, warm_up


class _PlaceholderLearner(MissingLearner):
    """Selects the loop for Python learners, without running any."""


class WorldSpec(SimulationSpec[WorldScenario]):
    model_class = World
    scenario_class = WorldScenario
    params_class = Params
    command = "run"
    extra_archive_classes = (Brain,)
    no_episodes_message = "A critter world has no episodes."
    needs_selection_to_drive = True

    def get_metric_sets(
        self, source: WorldScenario | Simulation[Any, Any]
    ) -> Mapping[str, MetricSet]:
        return WORLD_METRIC_SETS

    def estimate_cost(self, scenario: WorldScenario, step_count: int) -> float:
        groups = scenario.params.all_groups
        cost = sum(group.count * _estimate_critter_cost(group, step_count) for group in groups)
        return float(cost + scenario.size.cell_count)

    def count_selectable_agents(self, scenario: WorldScenario) -> int:
        return scenario.params.critters

    def convert_params(self, params: object) -> WorldScenario | None:
        return WorldScenario(params=params) if isinstance(params, Params) else None

    def list_compile_jobs(self, scenarios: Sequence[WorldScenario]) -> list[CompileJob]:
        return [*precompile.list_compile_jobs(scenario.params for scenario in scenarios)]

    def list_default_compile_jobs(self) -> list[CompileJob]:
        return [warm_up]

    def list_extra_compile_jobs(self) -> list[CompileJob]:
        custom_group = Group("Custom", learner=_PlaceholderLearner)
        variants = []
        for sensors, hidden_units, length in product((6, 3), (0, 2), (0, 10)):
            group = Group(sensors=sensors, hidden_units=hidden_units, generation_length=length)
            variants += [Params(groups=(group,)), Params(groups=(group, custom_group))]
        return [*precompile.list_compile_jobs(variants)]


def _estimate_critter_cost(group: Group, step_count: int) -> float:
    """Add the cost of one critter's turns to that of setting its weights at each birth."""
    turn_cost = (1 + (group.hidden_units or 0) / 16) * (1 + (group.sight or 1)) / 2
    birth_cost_factor = 1.0
    if group.generation_length:
        generation_count = step_count / group.generation_length
        birth_cost_factor += generation_count * (1 + (group.tournament or 0) / 100)
    return step_count * turn_cost + group.shape.row_count * birth_cost_factor


WORLD_SPEC = WorldSpec()
