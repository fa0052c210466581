"""A maze as an environment. An observation is the index of the agent's cell."""

from typing import NamedTuple

from smarts._jit import (
    Floats,
    RngState,
    Vector,
    as_matrix,
    draw_normal,
    draw_uniform,
    inlined,
    mask_values,
    with_methods,
)
from smarts.agents.interface import Transition
from smarts.approximators.table import LookupTable
from smarts.approximators.traces import Traces
from smarts.simulation.episodic_loop import is_last_allowed_step
from smarts.tasks.maze.evaluation import BitMasks, Optimum, compare_with_optimum
from smarts.tasks.maze.state import (
    DISTANCE,
    EPISODES,
    GOALS,
    OPTIMAL_SHARE,
    REWARD,
    MazeRecord,
    State,
)
from smarts.tasks.maze.transitions import MAZE_ACTION_COUNT, Transitions


class MazeOptions(NamedTuple):
    reward_noise: float
    episode_limit: int  # 0 if there is none


@with_methods
class MazeRules(NamedTuple):
    transitions: Transitions
    optimum: Optimum
    options: MazeOptions

    def create_environment(self, options: MazeOptions, state: State) -> MazeEnvironment:
        return MazeEnvironment(self.transitions, options, state)

    def create_approximator(self, state: State) -> LookupTable:
        values = as_matrix(state.weights, 0, MAZE_ACTION_COUNT)
        return LookupTable(values, Traces(state.traces, state.agent), state.settings)

    def write_sample(self, state: State, sample: Floats) -> None:
        action_masks = self.transitions.action_mask
        write_maze_sample(action_masks, self.optimum, state.agent[0], state.weights, sample)


@with_methods
class MazeEnvironment(NamedTuple):
    transitions: Transitions
    options: MazeOptions
    state: State

    def observe(self) -> int:
        cell: int = self.state.agent[0].cell
        return cell

    def mask_actions(self, cell: int, values: Vector) -> Vector:
        return mask_values(values, self.transitions.action_mask[cell])

    def apply_action(self, cell: int, action: int) -> tuple[float, int, bool, bool]:
        transitions, options, state = self
        record = state.agent[0]
        state.visits[cell] += 1
        direction = draw_direction(transitions, action, state.rng)
        next_cell = transitions.next_cell[cell, direction]
        reward = transitions.reward[cell, direction]
        terminated = transitions.terminated[cell, direction]
        truncated = False
        if terminated:
            record.goals += transitions.is_goal[transitions.entered_cell[cell, direction]]
        else:
            truncated = is_last_allowed_step(record, options.episode_limit)
            if options.reward_noise:
                reward += options.reward_noise * draw_normal(state.rng)
        record.cell = next_cell
        record.direction = direction
        return reward, next_cell, terminated, truncated

    def reset_episode(self) -> None:
        self.state.agent[0].cell = self.transitions.start

    def record_details(self, transition: Transition) -> None:
        transitions = self.transitions
        direction = self.state.agent[0].direction
        step_record = self.state.last[0]
        step_record.direction = direction
        step_record.entered = transitions.entered_cell[transition.observation, direction]
        step_record.tile = transitions.tiles[step_record.entered]
        step_record.truncated = transition.truncated


@inlined
def draw_direction(transitions: Transitions, action: int, rng: RngState) -> int:
    """Return the direction in which `action` moves the agent, after any slip."""
    if len(transitions.outcome_probabilities) == 1:
        return action
    threshold = draw_uniform(rng)
    cumulative_probability = 0.0
    outcome = 0
    for probability in transitions.outcome_probabilities[:-1]:
        cumulative_probability += probability
        outcome += cumulative_probability <= threshold
    direction: int = transitions.direction[action, outcome]
    return direction


@inlined
def write_maze_sample(
    action_masks: BitMasks, optimum: Optimum, record: MazeRecord, q_table: Floats, sample: Floats
) -> None:
    sample[EPISODES] = record.episodes
    sample[GOALS] = record.goals
    sample[REWARD] = record.reward
    sample[DISTANCE], sample[OPTIMAL_SHARE] = compare_with_optimum(action_masks, optimum, q_table)
