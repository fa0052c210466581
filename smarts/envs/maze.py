"""`Smarts/Maze-v0`: a maze as a Gymnasium environment."""

import os
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from smarts.agents.state import NO_ACTION
from smarts.envs import render_ansi, render_rgb
from smarts.envs.validation import (
    check_params,
    derive_simulation_seed,
    make_reset_needed_error,
    validate_action,
    validate_keywords,
    validate_render_mode,
)
from smarts.errors import InputError, quote_value
from smarts.simulation.loader import is_built_in
from smarts.storage.files import PathLike
from smarts.tasks.maze.layout import Plan
from smarts.tasks.maze.maze import ACTION_FIELD, Maze
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.scenario import MazeScenario
from smarts.tasks.maze.transitions import MAZE_ACTION_COUNT, Transitions, unpack_action_masks

MAX_MAZE_EPISODE_STEPS = 10_000  # enough for a random policy to reach a goal occasionally
ACTION_MASKS = unpack_action_masks(range(16)).astype(np.int8)
ASSIGNED_RNG_SEED = -1  # Gymnasium's `np_random_seed` once `np_random` has been assigned

# [state][action] is a list of (probability, next_state, reward, terminated).
type TransitionModel = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


def build_transition_model(transitions: Transitions) -> TransitionModel:
    """Convert `transitions`. A non-decision state is absorbing, as in Gymnasium's FrozenLake."""
    probabilities = transitions.outcome_probabilities.tolist()
    directions = transitions.direction.tolist()
    next_states = np.where(
        transitions.terminated, transitions.entered_cell, transitions.next_cell
    ).tolist()
    rewards = transitions.reward.tolist()
    terminated = transitions.terminated.tolist()

    def list_outcomes(state: int, action: int) -> list[tuple[float, int, float, bool]]:
        if not transitions.is_decision_state[state]:
            return [(1.0, state, 0.0, True)]
        return [
            (
                probability,
                next_states[state][direction],
                rewards[state][direction],
                terminated[state][direction],
            )
            for probability, direction in zip(probabilities, directions[action], strict=True)
        ]

    return {
        state: {action: list_outcomes(state, action) for action in range(MAZE_ACTION_COUNT)}
        for state in range(len(rewards))
    }


def load_maze_scenario(maze: Plan | PathLike) -> MazeScenario:
    if isinstance(maze, Plan):
        return MazeScenario.from_plan(maze)
    if not isinstance(maze, str | os.PathLike):
        raise InputError(
            f"maze must be a built-in name, a Plan or a file, not {quote_value(maze)}."
        )
    if is_built_in(maze):
        return MazeScenario.from_built_in(str(maze))
    return Maze.load(maze).scenario


class MazeEnv(gymnasium.Env[Any, Any]):
    """`maze` is a built-in name, a `Plan` or a path. `changes` override fields of `params`."""

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        maze: Plan | PathLike = "obstacle-course",
        params: MazeParams | None = None,
        render_mode: str | None = None,
        **changes: Any,
    ) -> None:
        scenario = load_maze_scenario(maze)
        params = scenario.params if params is None else params
        check_params(params, MazeParams)
        validate_keywords(changes, MazeParams, ["maze", "max_episode_steps"])
        self.render_mode = validate_render_mode(render_mode, self.metadata["render_modes"])
        seed = derive_simulation_seed(None, self.np_random)
        self.maze = Maze(scenario.plan, params.changed(changes), seed)
        self.observation_space = Discrete(scenario.plan.tiles.size)
        self.action_space = Discrete(MAZE_ACTION_COUNT)
        self._cell_index = scenario.plan.get_cell_index(scenario.plan.start)
        self._is_running = False
        self._cached_model: tuple[Transitions, TransitionModel] | None = None

    @property
    def P(self) -> TransitionModel:
        """The maze's current dynamics, in the format of Gymnasium's toy-text environments."""
        transitions = self.maze.solver.transitions
        if self._cached_model is None or self._cached_model[0] is not transitions:
            self._cached_model = transitions, build_transition_model(transitions)
        return self._cached_model[1]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self.maze = self.maze.restarted(seed=derive_simulation_seed(seed, self.np_random))
        agent = self.maze.state.agent[0]  # after a truncation it may be on any cell
        self._cell_index = self.maze.solver.transitions.start
        self._is_running = True
        agent.cell = self._cell_index
        agent.next_action = NO_ACTION
        agent.traces = 0
        agent.ended_at_step = agent.age
        agent.visit_count = 0
        return self._cell_index, self._build_info()

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self._is_running:
            raise make_reset_needed_error()
        agent = self.maze.state.agent
        step_record = self.maze.state.last
        # `Maze.drive` would reject a masked action. The engine treats it as a bump into the wall.
        agent["forced_action"][0] = validate_action(action, ACTION_FIELD)
        if self.np_random_seed == ASSIGNED_RNG_SEED:
            self.maze.state.rng[0] = self.np_random.integers(2**64, dtype=np.uint64)
        self.maze.step()
        truncated = bool(step_record["truncated"][0])
        is_done = bool(agent["ended_at_step"][0] == agent["age"][0])
        # When an episode ends, the engine has already reset `agent["cell"]` to the start.
        if truncated:
            self._cell_index = int(agent["next_state"][0])
        elif is_done:
            self._cell_index = int(step_record["entered"][0])
        else:
            self._cell_index = int(agent["cell"][0])
        self._is_running = not is_done
        reward = float(step_record["reinforcement"][0])
        terminated = is_done and not truncated
        return self._cell_index, reward, terminated, truncated, self._build_info()

    def _build_info(self) -> dict[str, Any]:
        packed_mask = self.maze.solver.transitions.action_mask[self._cell_index]
        return {"action_mask": ACTION_MASKS[packed_mask].copy()}

    def render(self) -> Any:
        plan = self.maze.plan
        if self.render_mode == "rgb_array":
            return render_rgb.render_maze(plan, plan.get_cell(self._cell_index))
        return (
            render_ansi.render_maze(plan, plan.get_cell(self._cell_index))
            if self.render_mode
            else None
        )
