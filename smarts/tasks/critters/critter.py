"""A view of one critter of a world."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from smarts._jit import Floats
from smarts.agents.state import NO_ACTION
from smarts.custom_learners.adapter_pool import AdapterPool
from smarts.errors import InputError
from smarts.params.fields import Count
from smarts.simulation.base import Cell, Simulation
from smarts.simulation.frozen_attributes import FrozenAttributes
from smarts.simulation.read_only import make_read_only
from smarts.simulation.step_record import StepReport, adapt_to_custom_learner, read_report_fields
from smarts.storage.files import PathLike
from smarts.tasks.critters.brain import Brain, PolicyOutput, copy_brain, validate_weights
from smarts.tasks.critters.cell_types import Outcome, Texture
from smarts.tasks.critters.editing import HEADING, validate_empty_cell
from smarts.tasks.critters.environment import kill_critter
from smarts.tasks.critters.evolution_state import Birth, reconstruct_birth
from smarts.tasks.critters.features import build_input_vector
from smarts.tasks.critters.hexgrid import clear_cell, fill_cell
from smarts.tasks.critters.initialization import create_newborn
from smarts.tasks.critters.observation import ALL_EMPTY, Situation
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.report_card import ReportCard, build_probes, evaluate_probes
from smarts.tasks.critters.reproduction import compute_fitness
from smarts.tasks.critters.state import ACTION_COUNT, Action, BirthRecord, State
from smarts.tasks.critters.weights import get_layers, get_weight_indices, unpack_weights

CritterSimulation = Simulation[Params, State]
ACTION = Count("The action", "0 moves, 1 to 5 turn and 6 rests.", 0, ACTION_COUNT - 1)


@dataclass(frozen=True, eq=False)
class BackwardPass:
    """One backpropagation update of a network with a hidden layer."""

    hidden: Floats  # h
    weights: Floats  # W[action] before the update, without the bias weight
    scale: float  # S
    delta: float  # δ = TD error / S
    step: float  # η·δ, or 0 if no weight was updated

    @property
    def weight_changes(self) -> Floats:
        """The changes to W[action], with that of the bias weight last."""
        return make_read_only(np.append(self.step * self.hidden, self.step))

    @property
    def hidden_changes(self) -> Floats:
        """By hidden unit, the change to each of its weights from an active input."""
        return make_read_only(self.step * self.weights * (self.hidden > 0))


@dataclass(frozen=True, eq=False)
class CritterStepReport(StepReport):
    inputs: Floats
    action: Action
    next_inputs: Floats
    textures: tuple[Texture, ...]  # the six adjacent cells, clockwise from ahead
    seen: tuple[Texture, ...]  # the first non-empty cell in sight beyond each empty one
    night: bool
    outcome: Outcome
    action_cost: float  # the action's cost, which is included in `reinforcement`
    backward: BackwardPass | None  # None without a hidden layer


class Critter(FrozenAttributes):
    """A live view: each property reads the world's current state, even after the critter dies."""

    world: CritterSimulation
    index: int

    def __init__(self, world: CritterSimulation, index: int) -> None:
        self._set_attributes(world=world, index=index)

    def __repr__(self) -> str:
        return f"<Critter {self.number}: age {self.age}, strength {self.strength:g}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Critter) and (other.world, other.index) == (self.world, self.index)

    def __hash__(self) -> int:
        return hash((self.world, self.index))

    @property
    def body(self) -> Any:
        return self.world.state.bodies[self.index]

    @property
    def number(self) -> int:
        """The 1-based number that the window displays."""
        return self.index + 1

    @property
    def group(self) -> Group:
        return self.world.params.all_groups[int(self.body.group)]

    @property
    def alive(self) -> bool:
        return bool(self.body.alive)

    @property
    def diverged(self) -> bool:
        return bool(self.body.diverged)

    @property
    def strength(self) -> float:
        return float(self.body.strength)

    @property
    def age(self) -> int:
        return int(self.body.age)

    @property
    def position(self) -> tuple[int, int]:
        """(row, column). For a dead critter, the cell where it died."""
        return int(self.body.row), int(self.body.column)

    @property
    def heading(self) -> int:
        """Sixths of a turn, clockwise from east."""
        return int(self.body.heading)

    @property
    def textures(self) -> tuple[Texture, ...]:
        """The six adjacent cells, clockwise from ahead."""
        return tuple(self.situation.textures)

    @property
    def situation(self) -> Situation:
        """The current observation, as the arguments of `what_if`."""
        state = self.world.state
        return Situation.from_observation(
            state.rules.encoder.observe_surroundings(state.grid, self.body)
        )

    @property
    def weight_rows(self) -> slice:
        """This critter's rows of `State.weights`."""
        first_row = int(self.body.first_row)
        return slice(first_row, first_row + self.group.shape.row_count)

    @property
    def weights(self) -> Floats:
        """A read-only copy of W, [action, input]. Assign a whole array to change it.

        With a hidden layer it is [action, hidden unit], and the bias weights come last.
        """
        return self._get_layer(0)

    @weights.setter
    def weights(self, values: ArrayLike) -> None:
        self._set_layer(0, validate_weights(values, self.group.shape.w_shape))

    @property
    def hidden_weights(self) -> Floats:
        """A read-only copy of V, [hidden unit, input]. Assign a whole array to change it."""
        return self._get_layer(1)

    @hidden_weights.setter
    def hidden_weights(self, values: ArrayLike) -> None:
        self._set_layer(1, validate_weights(values, self.group.shape.v_shape, "Hidden weights"))

    @property
    def learner(self) -> Any:
        """The instance of the group's `Learner` class, or None for a built-in learner."""
        adapter_pool = self._custom_learners
        return adapter_pool.by_agent[self.index].learner if adapter_pool else None

    @property
    def _custom_learners(self) -> AdapterPool | None:
        return self.world.adapter_pool if self.group.learner else None

    def _check_has_weights(self) -> None:
        if self.group.learner:
            raise InputError(
                f"Critter {self.number} has a Python learner and no built-in weights. "
                "Use critter.learner."
            )

    def _get_layer(self, layer_index: int) -> Floats:
        self._check_has_weights()
        layers = unpack_weights(self.world.state.weights[self.weight_rows], self.group.shape)
        return make_read_only(layers[layer_index])

    def _set_layer(self, layer_index: int, values: Floats) -> None:
        self._check_has_weights()
        indices = get_weight_indices(self.group.shape)[layer_index]
        self.world.state.weights[self.weight_rows].put(indices, values)
        self.world.record_change()

    @property
    def output_scale(self) -> float:
        """S, the factor on the outputs of a network with a hidden layer; otherwise 1."""
        return float(self.body.output_scale)

    @property
    def brain(self) -> Brain:
        """A copy of the current brain."""
        brain = copy_brain(self.world.state, self.group, self.index)
        adapter_pool = self._custom_learners
        if not adapter_pool:
            return brain
        adapter_copy = adapter_pool.query_learner(self.index, lambda clone: clone)
        return replace(brain, custom_learner=adapter_copy)

    @property
    def genes(self) -> Floats:
        """The `weights` at birth. `brain.genes` is the whole brain at birth."""
        genes = self.brain.genes
        if not genes:
            raise InputError(
                "Only a critter of a group that evolves has genes; "
                f"critter {self.number}'s generation_length is 0."
            )
        return genes.weights

    @property
    def fitness(self) -> float:
        """The meal count or the total reward since birth, as `group.fitness` selects."""
        evolution = self.world.state.evolution
        birth_record = (
            evolution.birth_records[self.index] if evolution else BirthRecord.create_records()[0]
        )
        return float(compute_fitness(self.body, birth_record, self.group.fitness == "meals"))

    @property
    def birth(self) -> Birth | None:
        """The parents and the source of each gene. None in the first generation."""
        return reconstruct_birth(self.world.state, self.group, self.index)

    @property
    def last_step(self) -> CritterStepReport | None:
        """A report of the last step, or None before the first."""
        if self.body.outcome == Outcome.NONE:
            return None
        step_record = self.world.state.last[self.index]
        observation_spec = self.group.observation_spec
        report_fields = read_report_fields(step_record, Action)
        situation = Situation.from_observation(step_record.state)
        backward = (
            self._build_backward_pass(step_record, situation) if self.group.hidden_units else None
        )
        if backward:
            report_fields["change"] = backward.step
        report = CritterStepReport(
            **report_fields,
            **situation._asdict(),
            inputs=build_input_vector(observation_spec, step_record.state),
            next_inputs=build_input_vector(observation_spec, self.body.next_state),
            outcome=Outcome(self.body.outcome),
            action_cost=float(step_record.action_cost),
            backward=backward,
        )
        if adapter_pool := self._custom_learners:
            q_values_after = adapter_pool.query_learner(
                self.index, lambda clone: clone.compute_q_values(report.inputs.copy())
            )
            return adapt_to_custom_learner(
                report, adapter_pool.by_agent[self.index], q_values_after
            )
        return report

    def _build_backward_pass(self, step_record: Any, situation: Situation) -> BackwardPass:
        shape = self.group.shape
        scale = self.output_scale
        delta = float(step_record.target - step_record.outputs[step_record.action]) / scale
        if (
            not step_record.updated_weight_count
        ):  # no update was applied, so the current weights were used
            hidden = self.what_if(*situation).hidden
            weights = self.weights[step_record.action, :-1]
            return BackwardPass(hidden, weights, scale, delta, 0.0)
        update_cache: Any = get_layers(
            self.world.state.weights[self.weight_rows], 0, *shape, scale
        ).last_update
        hidden = update_cache[0::2].flatten()[: shape.hidden_unit_count]
        weights = update_cache[1::2].flatten()[: shape.hidden_unit_count]
        return BackwardPass(hidden, weights, scale, delta, float(step_record.learning_rate) * delta)

    def what_if(
        self, textures: Sequence[int], seen: Sequence[int] = ALL_EMPTY, night: bool = False
    ) -> PolicyOutput:
        """Return `brain.what_if` for this observation, without affecting the run."""
        return self.brain.what_if(textures, seen, night)

    def report_card(self) -> ReportCard:
        """Evaluate the greedy action in standard observations against the sensible actions."""
        probes = build_probes(self.group, self.world.params, self.world.state.grid.cells)
        return evaluate_probes(self.brain.what_if, probes)

    def save(self, path: PathLike) -> None:
        """Write the weights and age to `path`, for `World.add_critter(brain=Brain.load(path))`."""
        self.brain.save(path)

    def drive(self, action: int) -> None:
        """Force the next action to be `action`. The critter learns from it as from any other."""
        self._require_living_record().forced_action = ACTION.validate_value(action)
        self.world.record_change()

    def move_to(self, cell: Cell) -> None:
        """Move the critter to `cell`, which must be empty."""
        body = self._require_living_record()
        cell = validate_empty_cell(self.world.state, cell)
        clear_cell(self.world.state.grid, *self.position)
        fill_cell(self.world.state.grid, *cell, Texture.CRITTER)
        body.row, body.column = cell
        self._record_edit("critter moved")

    def turn_to(self, heading: int) -> None:
        self._require_living_record().heading = HEADING.validate_value(heading)
        self._record_edit("critter turned")

    def remove(self) -> None:
        """Remove the critter from the grid. It keeps its number, and `World.revive` skips it."""
        if self.alive:
            kill_critter(self.world.state.grid, self.body)
        self.body.removed = True
        self._record_edit("critter removed")

    def wipe(self) -> None:
        """Reinitialize the brain and reset the age to 0, so that it explores again.

        In a group that evolves, the weights are restored from the genes, which are unchanged.
        """
        state = self.world.state
        body = self.body
        if adapter_pool := self._custom_learners:
            adapter_pool.reset_learner(self.index, self.group)
        if state.evolution and self.group.evolves:
            state.weights[self.weight_rows] = state.evolution.genes[self.weight_rows]
        else:
            newborn = create_newborn(state, self.world.params, int(body.group))
            state.weights[self.weight_rows] = newborn.weights
            body.output_scale = newborn.bodies[0].output_scale
        state.visited[self.weight_rows] = False
        body.next_action = NO_ACTION
        body.age = 0
        body.diverged = False
        body.outcome = Outcome.NONE
        self.world.record_change(f"critter {self.number} wiped")

    def _record_edit(self, description: str) -> None:
        self.world._set_attributes(is_edited=True)
        self.world.record_change(description)

    def _require_living_record(self) -> Any:
        if not self.alive:
            raise InputError(f"Critter {self.number} is not alive.")
        return self.body


class CritterList(Sequence[Critter]):
    """All of a world's critters, including the dead. Creates each `Critter` on demand."""

    def __init__(self, world: CritterSimulation) -> None:
        self._world = world

    def __len__(self) -> int:
        return len(self._world.state.bodies)

    @overload
    def __getitem__(self, index: int) -> Critter: ...
    @overload
    def __getitem__(self, index: slice) -> list[Critter]: ...
    def __getitem__(self, index: int | slice) -> Critter | list[Critter]:
        if isinstance(index, slice):
            return [
                Critter(self._world, critter_index) for critter_index in range(len(self))[index]
            ]
        if not -len(self) <= index < len(self):
            raise IndexError(
                f"Index {index} is out of range for {len(self)} critters; critters[0] is the first."
            )
        return Critter(self._world, range(len(self))[index])

    def __repr__(self) -> str:
        return f"<{len(self):,} critters>"
