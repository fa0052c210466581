"""A critter's Q-function and age, independent of any world, to query, save or transfer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smarts._jit import Floats, as_matrix
from smarts.agents.action_selection import compute_policy_parameter, compute_policy_probabilities
from smarts.agents.state import MAX_AGE
from smarts.approximators.interface import WEIGHT_BOUNDS
from smarts.approximators.linear import sum_active_weights
from smarts.approximators.mlp import compute_activations, compute_outputs
from smarts.custom_learners.adapter import LearnerAdapter
from smarts.errors import InputError, quote_value, require_type
from smarts.params.agent_fields import create_agent_settings
from smarts.params.fields import Count, Number
from smarts.params.limits import MILLION
from smarts.simulation.loader import Loadable
from smarts.simulation.read_only import make_read_only
from smarts.storage.archive import Archive, write_archive
from smarts.storage.files import PathLike
from smarts.tasks.critters.cell_types import Texture
from smarts.tasks.critters.features import get_active_inputs, map_input_indices
from smarts.tasks.critters.observation import ALL_EMPTY, Situation
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.state import ACTION_COUNT, MIN_OUTPUT_SCALE, State
from smarts.tasks.critters.weights import get_layers, pack_weights, unpack_weights

AGE = Count("The age", "How many steps it has lived.", 0, MAX_AGE)
OUTPUT_SCALE = Number(
    "The output scale",
    "What a hidden layer's outputs are multiplied by.",
    MIN_OUTPUT_SCALE,
    MILLION,
)


@dataclass(frozen=True, eq=False)
class PolicyOutput:
    """The result of evaluating a `Brain` on one observation."""

    inputs: Floats
    outputs: Floats
    probabilities: Floats
    hidden: Floats  # h; empty without a hidden layer


def validate_weights(values: ArrayLike, shape: tuple[int, int], name: str = "Weights") -> Floats:
    """Return `values` as a new array, if it has `shape` and is within `WEIGHT_BOUNDS`."""
    low, high = WEIGHT_BOUNDS
    requirement = f"{name} must be {shape[0]}×{shape[1]} numbers, within ±{high:g}"
    try:
        weights = np.array(values, np.float64)
    except TypeError, ValueError, OverflowError:
        raise InputError(f"{requirement}; got {quote_value(values)}.") from None
    if weights.shape != shape:
        raise InputError(f"{requirement}; got shape {weights.shape}.")
    if not low <= weights.min(initial=0) <= weights.max(initial=0) <= high:
        raise InputError(f"{requirement}; got a magnitude of {np.abs(weights).max():g}.")
    return weights


@dataclass(frozen=True, eq=False)
class Brain(Loadable):
    KIND = "critter"

    group: Group
    weights: Floats  # W: [action, input], or [action, hidden unit] with the bias last
    visited: NDArray[np.bool_]  # by input: the rows of a table that have been used
    age: int
    hidden_weights: Floats = field(default_factory=lambda: np.empty(0))  # V: [hidden unit, input]
    output_scale: float = 1.0  # S
    custom_learner: LearnerAdapter | None = None  # a copy; if it is set, `weights` are all 0
    genes: Brain | None = None  # the brain at birth, if `group` evolves

    def __post_init__(self) -> None:
        group = require_type(self.group, Group)
        if any(getattr(group, name) is None for name in Group.get_fields().keys() - {"learner"}):
            (group,) = Params(groups=[group.changed({"count": 0})]).all_groups
        shape = group.shape
        if np.shape(self.visited) != (shape.input_count,):
            raise InputError(
                f"visited must be {shape.input_count} values, True or False; "
                f"got shape {np.shape(self.visited)}."
            )
        v = (
            self.hidden_weights
            if np.size(self.hidden_weights)
            else np.empty((0, shape.input_count))
        )
        vars(self).update(
            group=group,
            weights=validate_weights(self.weights, shape.w_shape),
            visited=np.array(self.visited, np.bool_),
            age=AGE.validate_value(self.age),
            hidden_weights=validate_weights(v, shape.v_shape, "Hidden weights"),
            output_scale=OUTPUT_SCALE.validate_value(self.output_scale),
        )
        make_read_only((self.weights, self.visited, self.hidden_weights))

    @property
    def rows(self) -> Floats:
        """The weights in the row layout of `State.weights`."""
        return make_read_only(pack_weights(self.weights, self.hidden_weights, self.group.shape))

    def what_if(
        self, textures: Sequence[int], seen: Sequence[int] = ALL_EMPTY, night: bool = False
    ) -> PolicyOutput:
        """Return the Q-values and action probabilities for an observation.

        `textures` holds the six adjacent cells, clockwise from ahead. `seen` holds the first
        non-empty cell in each of those directions, and applies where the adjacent one is empty.
        """
        group = self.group
        if not group.observation_spec.has_sight:
            seen = ALL_EMPTY
        observation = Situation(textures, seen, night).to_observation()
        if Texture.BERRY in (*textures, *seen) and not group.feels_berries:
            raise InputError("This critter has no inputs for berries, since its world has none.")
        active_inputs = get_active_inputs(group.observation_spec, observation)
        inputs = np.zeros(group.shape.input_count)
        inputs[list(active_inputs)] = 1
        hidden = np.empty(0)
        q_values: Any  # a `Vector`, which is an array outside compiled code
        if self.custom_learner:
            q_values = self.custom_learner.compute_q_values(inputs.copy())
            if self.custom_learner.has_choose_method:
                outputs = q_values.copy()
                probabilities = self.custom_learner.estimate_probabilities(inputs.copy())
                return PolicyOutput(inputs, outputs, probabilities, hidden)
        elif group.hidden_units:
            layers = get_layers(self.rows, 0, *group.shape, self.output_scale)
            activations: Any = [
                compute_activations(layers, active_inputs, bundle)
                for bundle in range(group.shape.bundle_count)
            ]
            q_values = compute_outputs(layers, active_inputs)
            hidden = np.concatenate(activations)[: group.hidden_units]
        else:
            q_values = sum_active_weights(as_matrix(self.weights.T, 0, ACTION_COUNT), active_inputs)
        (settings,) = create_agent_settings(group)
        parameter = compute_policy_parameter(settings.exploration, settings, self.age)
        probabilities = compute_policy_probabilities(settings.exploration, q_values, parameter)
        return PolicyOutput(inputs, q_values.copy(), probabilities, hidden)

    def extend_inputs(self, group: Group) -> Brain:
        """Return a copy for `group`, whose inputs must include this brain's. New weights are 0."""
        input_indices = map_input_indices(self.group.observation_spec, group.observation_spec)

        def extend_last_axis(array: NDArray[Any]) -> NDArray[Any]:
            extended = np.zeros((*array.shape[:-1], group.shape.input_count), array.dtype)
            extended[..., input_indices] = array
            return extended

        w = self.weights if group.hidden_units else extend_last_axis(self.weights)
        v = extend_last_axis(self.hidden_weights)
        genes = self.genes and self.genes.extend_inputs(group)
        return Brain(
            group, w, extend_last_axis(self.visited), self.age, v, self.output_scale, genes=genes
        )

    def attach_genes(self, weights: Floats, hidden_weights: Floats) -> Brain:
        """Return a copy whose `genes` have `weights` and `hidden_weights`."""
        unvisited = np.zeros_like(self.visited)
        return replace(
            self, genes=Brain(self.group, weights, unvisited, 0, hidden_weights, self.output_scale)
        )

    def check_built_in(self) -> None:
        if self.group.learner:
            raise InputError("A Python learner is saved and opened only with its whole world.")

    def save(self, path: PathLike) -> None:
        self.check_built_in()
        record: dict[str, Any] = {"group": self.group.as_dict(), "age": self.age}
        arrays: dict[str, Any] = {"weights": self.weights.T, "visited": self.visited}
        if self.group.hidden_units:
            arrays |= {
                "hidden_weights": self.hidden_weights,
                "scale": np.array([self.output_scale]),
            }
        if self.genes:
            record["has_genes"] = True
            arrays |= {"genes": self.genes.weights.T, "hidden_genes": self.genes.hidden_weights}
        write_archive(path, "critter", record, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> Brain:
        saved_group = Group().changed(archive.get_value("group", dict)).changed({"count": 0})
        (group,) = Params(groups=[saved_group]).all_groups
        weights = archive.read_array("weights", "f8", group.shape.w_shape[::-1], WEIGHT_BOUNDS)
        visited = archive.read_array("visited", "?", (group.shape.input_count,))
        hidden_layer_fields: list[Any] = []
        if group.hidden_units:
            hidden_layer_fields = [
                archive.read_array("hidden_weights", "f8", group.shape.v_shape, WEIGHT_BOUNDS),
                archive.read_array("scale", "f8", ()).item(),
            ]
        brain = cls(group, weights.T, visited, archive.get_value("age", int), *hidden_layer_fields)
        if not archive.record.get("has_genes"):
            return brain
        w = archive.read_array("genes", "f8", group.shape.w_shape[::-1], WEIGHT_BOUNDS)
        v = archive.read_array("hidden_genes", "f8", group.shape.v_shape, WEIGHT_BOUNDS)
        return brain.attach_genes(w.T, v)


def copy_brain(state: State, group: Group, index: int) -> Brain:
    """Return a copy of the brain of critter `index`, which is a member of `group`."""
    body = state.bodies[index]
    shape = group.shape
    first_row = int(body.first_row)
    w, v = unpack_weights(state.weights[first_row : first_row + shape.row_count], shape)
    visited = state.visited[first_row : first_row + shape.input_count].copy()
    brain = Brain(group, w, visited, int(body.age), v, float(body.output_scale))
    if not (state.evolution and group.evolves):
        return brain
    return brain.attach_genes(
        *unpack_weights(state.evolution.genes[first_row : first_row + shape.row_count], shape)
    )
