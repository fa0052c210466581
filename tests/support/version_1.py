"""The mapping from a version 1 file's arrays to those of the same file saved again."""

import numpy as np

WORLD_RENAMED = {
    "decisions/felt": "last/state",
    "decisions/next_felt": "bodies/next_state",
    "decisions/dial": "last/parameter",
    "decisions/rule": "last/exploration",
    "decisions/learned": "last/corrected",
    "decisions/planned": "last/chosen_earlier",
    "plans/next_outputs": "last/next_q",
    "plans/dial": "last/next_parameter",
    "plans/rule": "last/next_exploration",
}
MAZE_RENAMED = {
    "agent/step": "agent/age",
    "agent/plan": "agent/next_action",
    "last/cell": "last/state",
    "last/dial": "last/parameter",
    "last/next_dial": "last/next_parameter",
    "last/rule": "last/exploration",
    "last/next_rule": "last/next_exploration",
    "last/traces": "last/corrected",
    "last/planned": "last/chosen_earlier",
    "traces/unit": "traces/state",
}
WIDENED = {"decisions/felt": "<i2", "decisions/next_felt": "<i2", "decisions/learned": "u1"}
HISTORY = "critter_steps meals bumps rests turns reinforcement strength alive"
SPLIT = {  # of 8-byte numbers, along the last axis
    "bodies/outcomes": ("bodies/outcomes.", "moved ate bumped_rock bumped_critter turned rested"),
    "history/groups": ("group_curves/", HISTORY),
    "history/critters": ("critter_curves/", HISTORY),
    "history/by_step": ("by_step/", "episodes goals reward distance share_optimal"),
    "history/by_episode": ("by_episode/", "steps reward"),
}
OBSERVED = ("last/state", "bodies/next_state")


def widen_observations(observations):
    """Convert `observations` from base 4, as before version 3, to base 16."""
    widened = [int(np.base_repr(value, 4), 16) for value in np.frombuffer(observations, "<u4")]
    return np.array(widened, "<u4").tobytes()


def assert_nothing_lost(old, new, model):
    """Assert that the members `new` hold all the data in `old`, which loaded as `model`."""
    del old["smarts.json"]
    (check_world if model.KIND == "world" else check_maze)(old, new, model)
    for name, data in old.items():
        if name in SPLIT:
            prefix, parts = SPLIT[name]
            columns = [np.frombuffer(new[prefix + part], "<u8") for part in parts.split()]
            assert np.column_stack(columns).tobytes() == data, name
            continue
        if name in WIDENED:
            data = np.frombuffer(data, WIDENED[name]).astype("<u4").tobytes()
        renamed = (WORLD_RENAMED | MAZE_RENAMED).get(name, name.replace("decisions/", "last/"))
        assert new[renamed] == (
            widen_observations(data) if model.KIND == "world" and renamed in OBSERVED else data
        ), name


# These pop and check the members that are now derived, or stored only while they are valid.


def check_world(old, new, world):
    changes = np.frombuffer(old.pop("decisions/change"), "<f8")
    assert [critter.last_step.change for critter in world.critters] == changes.tolist()
    earlier_q, outputs, drawn_from = (
        np.frombuffer(value, "<f8").reshape(-1, 7)
        for value in (old.pop("plans/outputs"), old["decisions/outputs"], new["last/drawn_from"])
    )
    was_planned = np.frombuffer(old["decisions/planned"], "?")[:, np.newaxis]
    assert drawn_from.tolist() == np.where(was_planned, earlier_q, outputs).tolist()
    assert new["bodies/next_action"] == old["decisions/next_action"]


def check_maze(old, new, maze):
    earlier_q = old.pop("last/planned_on")
    [action_mask] = old.pop("last/offer")
    q = np.frombuffer(earlier_q if old["last/planned"][0] else old["last/outputs"], "<f8")
    masked_q = [q[action] if action_mask >> action & 1 else -np.inf for action in range(4)]
    assert np.frombuffer(new["last/drawn_from"], "<f8").tolist() == masked_q
    next_q = np.frombuffer(old.pop("last/next_outputs"), "<f8")
    masked_q = [
        next_q[action] if maze.is_action_allowed(action) else -np.inf for action in range(4)
    ]
    assert np.frombuffer(new["last/next_q"], "<f8").tolist() == masked_q
