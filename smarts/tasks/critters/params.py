"""The parameters of a critter world and of its groups."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Annotated, Any, Self

from smarts.errors import InputError, make_unknown_name_error, quote_value
from smarts.params.agent_fields import (
    IS_LEARNING,
    DiscountRate,
    Epsilon,
    ExploitationRate,
    HalfAge,
    LearningRate,
    UpdateName,
    create_policy_field,
)
from smarts.params.conditions import Context
from smarts.params.fields import Choice, Count, Flag, Number, Text
from smarts.params.learner_class_field import CustomLearnerParam, LearnerClass, resolve_learner_name
from smarts.params.limits import MILLION
from smarts.params.settings import Settings, describe_requirement, normalize_name
from smarts.tasks.critters.cell_types import TEXTURE_BY_COUNT_PARAMETER
from smarts.tasks.critters.conditions import (
    EVOLVES,
    HAS_NO_BERRIES,
    HAS_NO_NIGHTS,
    IS_BUILT_IN,
    IS_NETWORK,
    IS_NOT_FROZEN,
    MUTATES,
    USES_BERRY_REWARD,
    USES_BUMP_PUNISHMENT,
    USES_EATING_REWARD,
)
from smarts.tasks.critters.features import ObservationSpec, count_inputs
from smarts.tasks.critters.state import MAX_TOURNAMENT_SIZE, MIN_OUTPUT_SCALE
from smarts.tasks.critters.weights import NetworkShape

MAX_SIDE = 2_000
MAX_CRITTERS = 100_000
MAX_GROUPS = 8
MAX_WEIGHT_ROWS = 4 * MILLION  # 224 MB: 100,000 networks, or 976 full tables

WORLD_SHAPE_FIELDS = ("width", "height", "critters", *TEXTURE_BY_COUNT_PARAMETER)

# The `Group` attributes that cannot change during a run, by the parameter that determines each.
_IMMUTABLE_GROUP_ATTRIBUTES = {
    "count": "count",
    "memory": "memory",
    "sensors": "sensors",
    "hidden_units": "hidden_units",
    "feels_berries": "feels_berries",
    "learner": "learner",
    "sight": "observation_spec.has_sight",
    "day_length": "feels_time",
    "generation_length": "evolves",
}
# A change of a key is not reported if the parameter that it maps to has changed too.
_IMPLIED_BY = {"count": "critters", "feels_berries": "berries"}

# Set by painting and by saved critters, not in dialogs.
IMPLICIT_SENSE_FIELDS = ("feels_berries", "feels_time")

_NEGATIVE_COST_HINT = "It is a cost, so give it without a minus sign: it is subtracted for you."


def _create_cost_field(label: str, help: str) -> Number:
    return Number(label, help, 0, MILLION, negative_hint=_NEGATIVE_COST_HINT)


CritterLearningRate = Annotated[LearningRate, IS_NOT_FROZEN]
CritterDiscountRate = Annotated[DiscountRate, IS_NOT_FROZEN, IS_LEARNING]
CritterUpdate = Annotated[UpdateName, IS_BUILT_IN]
ActionSelection = Annotated[str, create_policy_field(leaving_out="proportional")]
MEMORY_LABELS = {"network": "Network", "table": "Lookup table"}
Memory = Annotated[
    str,
    Choice("Memory", "Weights for features, or a row for every sensed state.", MEMORY_LABELS),
    IS_BUILT_IN,
]
Sensors = Annotated[
    int, Count("Sensors", "How many cells it feels, from the front outwards.", 1, 6)
]
Sight = Annotated[
    int,
    Count("Sight", "How many cells it sees along each sensor's line. At 1 it only feels.", 1, 8),
]
HiddenUnits = Annotated[
    int,
    Count("Hidden units", "A layer between inputs and outputs. With 0 there is none.", 0, 64),
    IS_BUILT_IN,
    IS_NETWORK,
]
FeelsBerries = Annotated[
    bool,
    Flag("Feels berries", "It has inputs for berries, even if the world starts with none."),
    HAS_NO_BERRIES,
]
GenerationLength = Annotated[
    int,
    Count(
        "Generation length",
        "Steps until each critter gives way to a newborn. With 0 there is no evolution.",
        0,
        1000 * MILLION,
    ),
    IS_BUILT_IN,
]
FITNESS_LABELS = {"meals": "Meals", "reinforcement": "Reinforcement"}
Fitness = Annotated[
    str, Choice("Fitness", "The total by which parents are chosen.", FITNESS_LABELS), EVOLVES
]
Tournament = Annotated[
    int,
    Count("Tournament", "Each parent is the fittest of so many.", 1, MAX_TOURNAMENT_SIZE),
    EVOLVES,
]
MutationRate = Annotated[
    float, Number("Mutation rate", "The chance that a gene mutates.", 0, 1), EVOLVES
]
MutationSize = Annotated[
    float,
    Number("Mutation size", "The standard deviation of a mutation.", 0, MILLION),
    EVOLVES,
    MUTATES,
]
INHERITANCE_LABELS = {"genes": "Genes", "learned": "Learned weights"}
Inherits = Annotated[
    str,
    Choice("Inherits", "The weights that parents were born with, or have now.", INHERITANCE_LABELS),
    EVOLVES,
]
EVOLUTION_FIELDS = ("fitness", "tournament", "mutation_rate", "mutation_size", "inherits")
Frozen = Annotated[bool, Flag("Frozen", "It acts on what it knows, and learns nothing more.")]

COLOURS = ("red", "blue", "orange", "purple", "teal", "pink", "brown", "grey")
MARKERS = ("circle", "square", "diamond", "hexagon", "pentagon", "octagon", "triangle", "star")


@dataclass(frozen=True)
class Group(Settings):
    """Critters with the same agent settings. A field that is None inherits from `Params`."""

    name: Annotated[str, Text("Name", "What the plots and tables call the group.", 30)] = "Critters"
    count: Annotated[int, Count("Count", "How many critters it starts with.", 0, MAX_CRITTERS)] = 5
    colour: Annotated[
        str | None,
        Choice("Colour", "Its critters' colour.", {name: name.title() for name in COLOURS}),
    ] = None
    marker: Annotated[
        str | None,
        Choice("Marker", "Its critters' shape.", {name: name.title() for name in MARKERS}),
    ] = None
    memory: Memory | None = None
    sensors: Sensors | None = None
    update: CritterUpdate | None = None
    choice: ActionSelection | None = None
    learning_rate: CritterLearningRate | None = None
    discount_rate: CritterDiscountRate | None = None
    exploitation_rate: ExploitationRate | None = None
    epsilon: Epsilon | None = None
    half_age: HalfAge | None = None
    frozen: Frozen | None = None
    sight: Sight | None = None
    hidden_units: HiddenUnits | None = None
    learner: CustomLearnerParam | None = None
    generation_length: GenerationLength | None = None
    fitness: Fitness | None = None
    tournament: Tournament | None = None
    mutation_rate: MutationRate | None = None
    mutation_size: MutationSize | None = None
    inherits: Inherits | None = None
    # A saved critter keeps these two in any world.
    feels_berries: FeelsBerries | None = None
    feels_time: Annotated[
        bool | None,
        Flag("Feels time", "It has inputs for day and night, even without nights."),
        HAS_NO_NIGHTS,
    ] = None

    @cached_property
    def observation_spec(self) -> ObservationSpec:
        """This and `shape` are valid only for resolved groups, as in `Params.all_groups`."""
        return ObservationSpec(
            sensor_count=self.sensors or 6,
            is_table=self.memory == "table",
            has_berries=bool(self.feels_berries),
            has_time=bool(self.feels_time),
            has_sight=(self.sight or 1) > 1,
        )

    @cached_property
    def shape(self) -> NetworkShape:
        return NetworkShape(count_inputs(self.observation_spec), self.hidden_units or 0)

    @property
    def evolves(self) -> bool:
        return bool(self.generation_length)


@dataclass(frozen=True, kw_only=True)
class Params(Settings):
    """The parameters of a critter world. With `groups`, `critters` is the sum of their counts."""

    width: Annotated[int, Count("Width", "Cells from left to right.", 4, MAX_SIDE)] = 20
    height: Annotated[
        int, Count("Height", "Rows of cells; even, so that it wraps.", 4, MAX_SIDE, even=True)
    ] = 20
    critters: Annotated[int, Count("Critters", "Each learns on its own.", 0, MAX_CRITTERS)] = 10
    plants: Annotated[int, Count("Plants", "Each one eaten regrows elsewhere.", 0, MAX_SIDE**2)] = (
        60
    )
    rocks: Annotated[int, Count("Rocks", "They stay where they are.", 0, MAX_SIDE**2)] = 40

    move_punishment: Annotated[
        float, _create_cost_field("Move punishment", "The cost of trying to move.")
    ] = 2
    turn_punishment: Annotated[
        float, _create_cost_field("Turn punishment", "The cost of turning.")
    ] = 2
    bump_punishment: Annotated[
        float,
        _create_cost_field("Bump punishment", "The extra cost of moving into a rock or a critter."),
        USES_BUMP_PUNISHMENT,
    ] = 20
    eating_reward: Annotated[
        float,
        Number("Eating reward", "The gain from a plant. Below 0 it is poison.", -MILLION, MILLION),
        USES_EATING_REWARD,
    ] = 50

    learning_rate: CritterLearningRate = 0.05
    discount_rate: CritterDiscountRate = 0.9
    exploitation_rate: ExploitationRate = 0.0003

    memory: Memory = "network"
    sensors: Sensors = 6
    update: CritterUpdate = "q-learning"
    choice: ActionSelection = "age"
    epsilon: Epsilon = 0.1
    half_age: HalfAge = 300
    frozen: Frozen = False

    berries: Annotated[
        int, Count("Berries", "A second food. Each one eaten regrows elsewhere.", 0, MAX_SIDE**2)
    ] = 0
    berry_reward: Annotated[
        float,
        Number("Berry reward", "The gain from a berry. Below 0 it is poison.", -MILLION, MILLION),
        USES_BERRY_REWARD,
    ] = -50
    day_length: Annotated[
        int,
        Count(
            "Day length",
            "Steps in a day, and in a night, when plants and berries swap rewards. "
            "With 0 it is always day.",
            0,
            1000 * MILLION,
        ),
    ] = 0
    rest_punishment: Annotated[
        float, _create_cost_field("Rest punishment", "The cost of resting.")
    ] = 0
    starvation: Annotated[
        bool, Flag("Starvation", "A critter dies when its strength falls to 0.")
    ] = True
    sight: Sight = 1
    hidden_units: HiddenUnits = 0
    feels_berries: FeelsBerries = False

    generation_length: GenerationLength = 0
    fitness: Fitness = "meals"
    tournament: Tournament = 3
    mutation_rate: MutationRate = 0.05
    mutation_size: MutationSize = 10
    inherits: Inherits = "genes"

    groups: Sequence[Group] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_groups()
        occupied_count = self.critters + sum(
            getattr(self, name) for name in TEXTURE_BY_COUNT_PARAMETER
        )
        cell_count = self.width * self.height
        if occupied_count > cell_count:
            berries = "berries, " if self.berries else ""
            raise InputError(
                f"Critters, {berries}plants and rocks add up to {occupied_count:,}, but a world of "
                f"{self.width:,} × {self.height:,} has only {cell_count:,} cells."
            )
        row_count = sum(group.count * group.shape.row_count for group in self.all_groups)
        check_weight_rows(row_count, self.all_groups)

    def _check_groups(self) -> None:
        groups = tuple(self.groups)
        if len(groups) > MAX_GROUPS or not all(isinstance(group, Group) for group in groups):
            raise InputError(f"groups must be a list of at most {MAX_GROUPS} Groups.")
        names = [normalize_name(group.name) for group in groups]
        for group, name in zip(groups, names, strict=True):
            if names.count(name) > 1:
                raise InputError(f"Two groups are called {quote_value(group.name)}.")
        object.__setattr__(self, "groups", groups)
        if groups:
            total = self.get_fields()["critters"].validate_value(
                sum(group.count for group in groups)
            )
            object.__setattr__(self, "critters", total)

    @cached_property
    def all_groups(self) -> tuple[Group, ...]:
        """The groups with inherited fields resolved. Without `groups`, one default group."""
        return tuple(
            self.resolve_group(group, colour=colour, marker=marker)
            for group, colour, marker in zip(
                self.groups or [Group(count=self.critters)], COLOURS, MARKERS, strict=False
            )
        )

    def resolve_group(self, group: Group, **appearance: str) -> Group:
        """Return `group` with its None fields filled in from these parameters and `appearance`."""
        inherited = {
            name: getattr(self, name) for name in Group.get_fields() if name in self.get_fields()
        }
        table_defaults = {"hidden_units": 0} if group.memory == "table" else {}
        values: dict[str, Any] = inherited | appearance | table_defaults | group.as_dict()
        if group.learner:  # it receives a network's inputs, and implements its own update
            values |= {"memory": "network", "hidden_units": 0, "update": "q-learning"}
            values["generation_length"] = 0
            if group.evolves:
                raise InputError("A Python learner has no genes. Set its generation length to 0.")
        if values["memory"] == "table" and values["hidden_units"]:
            raise InputError("A lookup table has no hidden layer. Set its hidden units to 0.")
        # Every critter has inputs for all the features of its world.
        values["feels_berries"] |= self.has_berries
        values["feels_time"] = bool(group.feels_time or self.day_length)
        return Group(**values)

    @property
    def learner_classes(self) -> tuple[LearnerClass, ...]:
        return tuple(dict.fromkeys(group.learner for group in self.groups if group.learner))

    def replace_learner_classes(self, learners: Mapping[LearnerClass, LearnerClass]) -> Self:
        return dataclasses.replace(
            self, groups=[group.replace_learner_classes(learners) for group in self.groups]
        )

    @property
    def evolves(self) -> bool:
        return any(group.evolves for group in self.all_groups)

    @property
    def has_berries(self) -> bool:
        return self.berries > 0 or self.feels_berries

    @property
    def pays_berry_reward(self) -> bool:
        return self.has_berries or self.day_length > 0

    @property
    def output_scale(self) -> float:
        """S for a critter born now: the largest magnitude among the rewards and punishments."""
        costs = (
            self.move_punishment,
            self.turn_punishment,
            self.bump_punishment,
            self.rest_punishment,
        )
        berry_magnitude = abs(self.berry_reward) if self.pays_berry_reward else 0.0
        largest = max(*costs, abs(self.eating_reward), berry_magnitude)
        return max(largest, MIN_OUTPUT_SCALE) if largest else 1.0

    def changed(self, values: Mapping[str, object]) -> Self:
        """Return a copy with `values` applied. A key `Group.parameter` sets a group's field."""
        groups = {normalize_name(group.name): group for group in self.groups}
        world_values = self.resolve_field_names(
            {name: value for name, value in values.items() if "." not in name}
        )
        for raw_name, value in values.items():
            group_name, dot, field_name = raw_name.rpartition(".")
            if not dot:
                continue
            if not groups:
                raise InputError(
                    f"{quote_value(raw_name)} names a group, but this world has no groups."
                )
            key = normalize_name(group_name)
            if key not in groups:
                raise make_unknown_name_error("group", group_name, groups)
            if field_name == "learner":
                value = resolve_learner_name(value, self.learner_classes)
            groups[key] = groups[key].changed({field_name: value})
        result = dataclasses.replace(self, **world_values, groups=tuple(groups.values()))
        if (
            "critters" in world_values
            and self.get_fields()["critters"].validate_value(world_values["critters"])
            != result.critters
        ):
            raise InputError(
                f"The groups' counts add up to {result.critters:,} critters. "
                f"Change a group's count instead, as in {self.groups[0].name}.count."
            )
        return result

    def get_locked_reasons(self) -> dict[str, str]:
        if not self.groups:
            return {}
        return {"critters": "The groups' counts add up to this."} | {
            name: f"Every group has its own {field.label.lower()}."
            for name, field in self.get_fields().items()
            if all(getattr(group, name, None) is not None for group in self.groups)
        }

    def explain_inactive(
        self, name: str, map_contents: frozenset[str] = frozenset(), is_solving: bool = False
    ) -> str | None:
        """Return why `name` has no effect, or None if it affects any group that uses it."""
        group_name, _, field_name = name.rpartition(".")
        declared_groups = self.groups or [Group()]
        affected_groups = [
            resolved
            for declared, resolved in zip(declared_groups, self.all_groups, strict=True)
            if declared.name == group_name
            or (not group_name and getattr(declared, field_name, None) is None)
        ]
        if not affected_groups:
            return f"{self.get_locked_reasons()[name]} Set {self.groups[0].name}.{name} instead."
        settings_type = Group if group_name else Params
        requirements = [
            settings_type.find_unmet_requirement(field_name, Context(group, self, map_contents))
            for group in affected_groups
        ]
        if None in requirements:
            return None
        return describe_requirement(name, str(requirements[0]))

    def resolve_name(self, raw_name: str) -> str:
        group_name, dot, field_name = raw_name.rpartition(".")
        if not dot:
            return self.resolve_field_name(raw_name)
        return f"{self._get_group(group_name).name}.{Group.resolve_field_name(field_name)}"

    def is_disabled(self, name: str) -> bool:
        group_name, dot, field_name = name.rpartition(".")
        if not dot:
            return super().is_disabled(name) and name not in self.get_locked_reasons()
        value = getattr(self._get_group(group_name), field_name)
        return value is None or not (value or getattr(Params, field_name, None))

    def _get_group(self, name: str) -> Group:
        return next(
            group for group in self.groups if normalize_name(group.name) == normalize_name(name)
        )

    def list_restart_changes(self, other: Self) -> list[str]:
        names = [name for name in WORLD_SHAPE_FIELDS if getattr(self, name) != getattr(other, name)]
        for name, attribute in _IMMUTABLE_GROUP_ATTRIBUTES.items():
            get_value = attrgetter(attribute)
            old_values = [get_value(group) for group in self.all_groups]
            new_values = [get_value(group) for group in other.all_groups]
            if old_values != new_values and _IMPLIED_BY.get(name) not in names:
                names.append("groups" if len(old_values) != len(new_values) else name)
        return list(dict.fromkeys(names))

    def describe_change(self, other: Self) -> str:
        """Return a short description of the values that differ in `other`."""
        parts = [super().describe_change(other)]
        for old, new in zip(self.groups, other.groups, strict=False):
            if change := old.describe_change(new):
                parts.append(f"{new.name}: {change}")
        return "; ".join(filter(None, parts))

    def as_dict(self) -> dict[str, Any]:
        groups = {"groups": [group.as_dict() for group in self.groups]} if self.groups else {}
        return super().as_dict() | groups

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """Invert `as_dict`, validating `values`, which may come from a file."""
        world_values = dict(values)
        raw_groups = world_values.pop("groups", [])
        if not isinstance(raw_groups, list) or not all(
            isinstance(group, dict) for group in raw_groups
        ):
            raise InputError("groups must be a list of tables, each headed [[groups]].")
        world_values = cls.resolve_field_names(world_values)
        groups = [
            Group(f"Group {number}").changed(group)
            for number, group in enumerate(raw_groups[: MAX_GROUPS + 1], 1)
        ]
        return cls(**world_values, groups=groups).changed(world_values)


def check_weight_rows(row_count: int, groups: Sequence[Group]) -> None:
    """Raise `InputError` if `row_count` rows of weights exceed the memory limit for `groups`."""
    has_evolution = any(group.evolves for group in groups)
    # Evolution keeps two more of each row: the genes, and the parents' genes.
    max_row_count = MAX_WEIGHT_ROWS // 3 if has_evolution else MAX_WEIGHT_ROWS
    if row_count <= max_row_count:
        return
    largest_group = max(groups, key=lambda group: group.shape.row_count)
    if largest_group.observation_spec.is_table:
        memory = "table"
        remedy = "fewer tables or sensors"
    else:
        memory = "network"
        remedy = "fewer critters or hidden units"
    if largest_group.observation_spec.has_sight:
        remedy += ", or a sight of 1"
    condition = " with evolution" if has_evolution else ""
    raise InputError(
        f"These brains need {row_count:,} rows of weights, and the limit is {max_row_count:,}"
        f"{condition}. Each {memory} has {largest_group.shape.row_count:,}. Use {remedy}."
    )
