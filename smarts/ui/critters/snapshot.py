"""Immutable copies of a world for the GUI thread, captured between batches of steps."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, Records
from smarts.approximators.interface import WEIGHT_BOUNDS
from smarts.experiments.run_metrics import MetricValues, compute_metrics
from smarts.simulation.base import Change
from smarts.tasks.critters.baselines import Rates
from smarts.tasks.critters.brain import Brain, PolicyOutput
from smarts.tasks.critters.conditions import find_map_contents
from smarts.tasks.critters.critter import CritterStepReport
from smarts.tasks.critters.evolution_state import Birth, Generations, compute_lifetime_totals
from smarts.tasks.critters.features import build_input_vector
from smarts.tasks.critters.layout import Layout
from smarts.tasks.critters.metrics import Curve
from smarts.tasks.critters.observation import Situation
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.world import World
from smarts.ui.critters.evaluation_cache import EvaluationCache, GroupReport
from smarts.ui.widgets.number_format import remove_rounding_error


def get_noise_scale(brain: Brain) -> float:
    """Return the largest term in the sums that give the Q-values, or 0 for a table."""
    if brain.group.hidden_units:
        return brain.output_scale
    return 0.0 if brain.group.memory == "table" else float(np.abs(brain.weights).max())


def query_brain(brain: Brain, situation: Situation) -> PolicyOutput:
    answer = brain.what_if(*situation)
    return replace(answer, outputs=remove_rounding_error(answer.outputs, get_noise_scale(brain)))


def _detach_learner(brain: Brain, situation: Situation) -> Brain:
    """Return `brain` with its custom learner replaced by the effects of its inputs.

    Only the worker thread may call a custom learner.
    """
    if not brain.custom_learner:
        return brain
    effects = brain.custom_learner.compute_input_effects(
        build_input_vector(brain.group.observation_spec, situation.to_observation())
    )
    effects = np.clip(remove_rounding_error(effects, np.abs(effects).max()), *WEIGHT_BOUNDS)
    return replace(brain, weights=effects, custom_learner=None)


def _remove_rounding_noise(step: CritterStepReport, scale: float) -> CritterStepReport:
    """Round to 0 the values, such as 4e−15, that are left when weights cancel."""
    if step.learner:
        return replace(step, outputs=remove_rounding_error(step.outputs, scale))
    q_values = remove_rounding_error(step.outputs, scale)
    next_value = remove_rounding_error(step.next_value, scale)
    target = remove_rounding_error(step.target, scale)
    td_error = remove_rounding_error(target - q_values[step.action], scale)
    return replace(
        step,
        outputs=q_values,
        change=step.change if td_error else 0.0,
        next_value=next_value,
        target=target,
        estimate=q_values[step.action],
    )


@dataclass(frozen=True, eq=False)
class CritterSnapshot:
    """The state of one critter that an inspector displays."""

    index: int
    group: Group
    record: Any  # a copy of its row of `bodies`
    brain: Brain
    situation: Situation
    last_step: CritterStepReport | None
    curve: Curve
    has_other_groups: bool
    report: GroupReport | None
    # A custom learner's answers, by observation. None if the learner is unavailable.
    answers: dict[int, tuple[Brain, PolicyOutput]] | None
    generation: int = 0  # from 1, or 0 if its group does not evolve
    fitness: float = 0.0  # in the current generation so far
    birth: Birth | None = None

    @classmethod
    def from_world(
        cls,
        world: World,
        index: int,
        report: GroupReport | None = None,
        what_if_situations: Iterable[Situation] = (),
    ) -> CritterSnapshot:
        critter = world.critters[index]
        brain = critter.brain
        step = critter.last_step
        answers = {
            situation.to_observation(): (
                _detach_learner(brain, situation),
                query_brain(brain, situation),
            )
            for situation in what_if_situations
            if brain.custom_learner
        }
        has_learner = brain.custom_learner is not None
        sensed = Situation(step.textures, step.seen, step.night) if step else critter.situation
        brain = _detach_learner(brain, sensed)
        generations = world.generations[critter.group.name] if critter.group.evolves else None
        return cls(
            index,
            critter.group,
            critter.body.copy(),
            brain,
            critter.situation,
            step and _remove_rounding_noise(step, get_noise_scale(brain)),
            world.curve_of(critter),
            len(world.groups) > 1,
            report,
            answers if has_learner else None,
            generations.completed_count + 1 if generations else 0,
            critter.fitness if generations else 0.0,
            critter.birth if generations else None,
        )

    @property
    def is_learner_unavailable(self) -> bool:
        """Whether its custom learner has failed or has not been supplied."""
        return bool(self.group.learner) and self.answers is None

    def query_situation(self, situation: Situation) -> tuple[Brain, PolicyOutput] | None:
        """Return the brain and its output, or None if a custom learner has not yet answered."""
        if self.group.learner:
            return (self.answers or {}).get(situation.to_observation())
        return self.brain, query_brain(self.brain, situation)

    @property
    def weights(self) -> Floats:
        return self.brain.weights

    @property
    def name(self) -> str:
        return f"Critter {self.index + 1}"


@dataclass(frozen=True, eq=False)
class WorldSnapshot:
    steps: int
    seed: int
    params: Params
    groups: tuple[Group, ...]
    alive: int  # as displayed, including newborns
    survivor_count: int  # before any births of this step
    cells: NDArray[np.uint8]
    bodies: Records  # with the totals of each critter's current life
    curves: list[Curve]  # by group
    changes: tuple[Change, ...]
    layout: Layout | None
    note: str
    diagnosis: str | None
    critter_snapshots: dict[int, CritterSnapshot]
    baselines: list[tuple[str, Rates]]
    generations: dict[str, Generations]  # by the names of the groups that evolve
    steps_to_next_generation: int | None
    is_over: bool
    metrics: dict[str, MetricValues]  # empty unless there are several groups

    @classmethod
    def from_world(
        cls, world: World, watched_indices: Iterable[int], cache: EvaluationCache
    ) -> WorldSnapshot:
        def capture_critter(index: int) -> CritterSnapshot:
            return CritterSnapshot.from_world(
                world, index, cache.get_report(world, index), cache.get_what_if_situations(index)
            )

        return cls(
            world.steps,
            world.seed,
            world.params,
            world.groups,
            int(np.count_nonzero(world.state.bodies["alive"])),
            world.alive,
            world.cells,
            compute_lifetime_totals(world.state),
            world.group_curves,
            world.changes,
            world.layout,
            world.note,
            world.diagnosis(),
            cache.get_critter_snapshots(
                world,
                [index for index in watched_indices if index < len(world.critters)],
                capture_critter,
            ),
            cache.get_baselines(world),
            world.generations,
            world.steps_to_next_generation,
            world.is_over,
            compute_metrics(world, world.steps) if world.steps and len(world.groups) > 1 else {},
        )

    @property
    def map_contents(self) -> frozenset[str]:
        return find_map_contents(self.cells)
