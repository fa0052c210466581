"""Everything that a world is, as flat arrays which compiled code changes in place."""

from enum import IntEnum
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, Integers, Records, RngState, Struct, Vector, field
from smarts.agents.state import AgentRecord
from smarts.params.limits import MAX_STEPS, MILLION
from smarts.simulation.step_record import StepRecord
from smarts.tasks.critters.cell_types import Outcome
from smarts.tasks.critters.features import FeatureIndexTable

MAX_STRENGTH = 3000.0
ACTION_COUNT = 7


class Action(IntEnum):
    """Turns are clockwise: turn k faces what sensor k felt."""

    MOVE = 0
    TURN_60 = 1
    TURN_120 = 2
    TURN_180 = 3
    TURN_240 = 4
    TURN_300 = 5
    REST = 6


ACTION_NAMES = ("move", "turn 60°", "turn 120°", "turn 180°", "turn 240°", "turn 300°", "rest")
_OUTCOME_NAMES = [outcome.name.lower() for outcome in Outcome]
MAX_TOURNAMENT_SIZE = 100
GENERATION_METRICS = ("best_fitness", "mean_fitness", "diversity")
MIN_OUTPUT_SCALE = 1e-30  # errors are divided by it


class CritterRecord(AgentRecord):
    strength: float = field("f8", (0, MAX_STRENGTH), MAX_STRENGTH)
    reinforcement: float = field()  # in all its life
    outcomes: Integers = field(("i8", len(_OUTCOME_NAMES)), (0, MAX_STEPS), parts=_OUTCOME_NAMES)
    outcome: int = field("u1", (0, max(Outcome)), Outcome.NONE)  # of its last step
    output_scale: float = field("f8", (MIN_OUTPUT_SCALE, MILLION), 1)  # S, for a hidden layer
    first_row: int = field("u4")  # where its rows start among the world's weights
    row: int = field("u2")
    column: int = field("u2")
    heading: int = field("u1", (0, 5))
    group: int = field("u1")
    alive: bool = field("?", default=True)
    removed: bool = field("?")


class CritterStepRecord(StepRecord):
    outputs: Vector = field(("f8", ACTION_COUNT))
    policy_q_values: Vector = field(("f8", ACTION_COUNT), saved_as="drawn_from")
    next_q: Vector = field(("f8", ACTION_COUNT))
    action_cost: float = field(
        saved_as="effort"
    )  # the part of the reinforcement that was the cost of trying


class GroupSpec(FeatureIndexTable):
    """What a group's critters sense, and the size of their networks."""

    sight: int = field("i8")
    day_length: int = field("i8")
    input_count: int = field("i8")
    hidden_units: int = field("i8")


class CellRule(Struct):
    """An item of CELL_SPECS, under the present parameters."""

    reward: float = field()
    outcome: int = field("u1")
    blocks: bool = field("?")
    is_food: bool = field("?")


class Counters(Struct):
    step: int = field("i8")
    alive: int = field("i8")
    empties: int = field("i8")


class Grid(NamedTuple):
    cells: NDArray[np.uint8]  # [row, column] → Texture
    empties: NDArray[np.uint32]  # the empty cells, so that one is found at once in any crowd
    slots: NDArray[np.uint32]  # an empty cell's index in that list
    counters: Records


class Encoder(Protocol):
    @property
    def specs(self) -> Records:
        """By group."""

    def observe_surroundings(self, grid: Grid, critter: CritterRecord) -> int:
        """Return the observation of `critter`."""

    def list_active_features(self, group: int, observation: int) -> tuple[int, ...]:
        """Return the indices of the features that `observation` activates."""

    def has_table(self, group: int) -> bool: ...


class Rules(NamedTuple):
    """What follows from the parameters alone."""

    encoder: Encoder  # these two are from `specializations`
    approximators: Any  # with the agents' `settings`, by group
    cell_rules: Records  # [night, texture]
    action_costs: Floats  # by action: the cost of trying it
    starvation: bool


class History(NamedTuple):
    groups: Floats  # [sample, group, column]
    critters: Floats  # [sample, critter, column]


class EvolutionSettings(Struct):
    """How a group evolves."""

    generation_length: int = field("i8", (0, MAX_STEPS))
    tournament: int = field("i8", (1, MAX_TOURNAMENT_SIZE), 1)
    mutation_rate: float = field("f8", (0, 1))
    mutation_size: float = field("f8", (0, MILLION))  # already divided by S
    by_meals: bool = field("?")
    inherits_learned: bool = field("?")
    output_scale: float = field("f8", (MIN_OUTPUT_SCALE, MILLION), 1)
    first_gene_index: int = field(
        "i8", saved_as="first_place"
    )  # its genes, among the `gene_indices`
    genes: int = field("i8")
    size: int = field("i8")  # of a brain: its genes, and the spare numbers in its rows


class GenerationTotals(Struct):
    """A group's generations so far."""

    generations: int = field("i8", (0, MAX_STEPS))  # that have ended
    sums: Floats = field(("f8", len(GENERATION_METRICS)), (-1e60, 1e60), parts=GENERATION_METRICS)


class BirthRecord(Struct):
    """How a critter was born, and the results of its predecessor."""

    has_parents: bool = field("?")
    rng_state: int = field("u8", saved_as="luck")  # the RNG state, as it was before the tournaments
    tournament: int = field("i8", (1, MAX_TOURNAMENT_SIZE), 1)
    by_meals: bool = field("?")
    inherits_learned: bool = field("?")
    competed: bool = field("?")  # in its group's last tournaments
    last_fitness: float = field()
    birth_step: int = field("i8", (-1, MAX_STEPS), -1)  # -1 in the first generation
    # The predecessor's body at `birth_step`, for reporting a run that ends on that step.
    last_strength: float = field(bounds=(0, MAX_STRENGTH))
    was_alive: bool = field("?")
    had_diverged: bool = field("?")
    # A body's totals go on through the generations. These are what they were at this birth.
    outcomes: Integers = field(("i8", len(_OUTCOME_NAMES)), (0, MAX_STEPS), parts=_OUTCOME_NAMES)
    reinforcement: float = field()


class EvolutionState(NamedTuple):
    # These three are laid out as the weights are.
    genes: Floats
    passed_on: Floats  # by the last generation
    sources: NDArray[np.uint8]  # of each gene, as a `Child` has them
    birth_records: Records  # by critter
    generation_totals: Records  # by group
    samples: Floats  # of each lineage's sums: [group, sample, 1, column]
    settings: Records  # by group
    gene_indices: NDArray[np.uint32]  # of each group's genes, among a brain's rows laid end to end
    # Working buffers.
    members: NDArray[np.uint32]
    fitness: Floats
    by_gene: Floats  # [2, gene]


class State(NamedTuple):
    grid: Grid
    bodies: Records
    last: Records  # each critter's CritterStepRecord
    weights: Floats  # every brain, one below the other, as `weights.py` lays them out
    visited: NDArray[np.bool_]  # the rows that tables have used
    rules: Rules
    rng: RngState
    history: History
    evolution: EvolutionState | None  # if any group evolves
