"""Parameters of critter worlds for tests, and helpers that compare and manipulate worlds."""

import numpy as np

from smarts import Group, Params, Texture

SMALL = Params(width=5, height=6, critters=5, plants=8, rocks=4, exploitation_rate=0.002)
MIXED = Params(
    width=7,
    height=6,
    plants=10,
    rocks=4,
    learning_rate=0.1,
    groups=[
        Group("Plain", 2),
        Group("Table", 2, memory="table", sensors=3, learning_rate=0.5, choice="epsilon"),
        Group("Sarsa", 2, update="sarsa", discount_rate=0.5, exploitation_rate=0.01),
        Group("Dim", 1, sensors=2, choice="falling-epsilon", half_age=20),
        Group("Stuck", 1, frozen=True, choice="random"),
    ],
)
RICH = Params(
    width=8,
    height=8,
    plants=8,
    berries=5,
    rocks=3,
    day_length=7,
    rest_punishment=1,
    groups=[
        Group("Layers", 2, hidden_units=11, sight=3),
        Group("Table", 2, memory="table", sensors=2, sight=2),
        Group("Plain", 2),
    ],
)


def capture_world(world):
    """Return the observable state of `world`, as built-in types that compare exactly."""
    critters = [
        (
            critter.position,
            critter.heading,
            critter.age,
            critter.strength,
            critter.alive,
            critter.diverged,
            critter.brain.rows.tolist(),
        )
        for critter in world.critters
    ]
    curves = [*world.group_curves, *map(world.curve_of, world.critters)]
    return world.steps, world.cells.tolist(), critters, [curve.totals.tolist() for curve in curves]


def set_biases(critter, q_values):
    """Set a linear network's weights so that its Q-values are `q_values` for every input."""
    critter.weights = np.column_stack([np.zeros((7, 24)), q_values])


def force_action(world, action):
    """Set every critter's biases and age so that the age rule always selects `action`."""
    for critter in world.critters:
        set_biases(critter, np.eye(7)[action])
    set_age(world, 10**12)


def set_age(world, age):
    world.state.bodies["age"] = age


def assert_frequencies(counts, probabilities):
    """Assert `counts` within 4.5 standard deviations, so exactly 0 where the probability is 0."""
    expected = np.sum(counts) * np.asarray(probabilities)
    tolerance = 4.5 * np.sqrt(expected * (1 - np.asarray(probabilities)))
    assert (np.abs(counts - expected) <= tolerance).all(), f"Got {counts}, expected {expected}."


def capture_step(step):
    """Return the fields of a step report, including its backward pass, as built-in types."""
    if step is None:
        return None
    fields = dict(vars(step))
    if backward := fields.pop("backward"):
        fields |= {f"backward {name}": value for name, value in vars(backward).items()}
    return {name: np.asarray(value).tolist() for name, value in fields.items()}


def capture_full_state(world):
    """Return `capture_world`, plus the settings, the change log and each last step's report."""
    steps = [capture_step(critter.last_step) for critter in world.critters]
    visited = [critter.brain.visited.tolist() for critter in world.critters]
    settings = (
        world.params,
        world.seed,
        world.note,
        world.is_edited,
        world.changes,
        str(world.layout),
    )
    return capture_world(world), steps, visited, settings, world.state.grid.counters[0].alive


def assert_consistent(world):
    """Assert that the grid, its list of empty cells and the critters' records agree."""
    cells = world.cells
    grid = world.state.grid
    living_positions = sorted(critter.position for critter in world.critters if critter.alive)
    assert living_positions == [tuple(cell) for cell in np.argwhere(cells == Texture.CRITTER)]
    assert world.state.grid.counters[0].alive == len(living_positions)
    empty_cells = grid.empties[: grid.counters[0].empties]
    assert sorted(empty_cells) == np.flatnonzero(cells == Texture.EMPTY).tolist()
    assert grid.slots[empty_cells].tolist() == list(range(len(empty_cells)))
