"""The world as one critter's environment, and one critter's turn in it."""

from typing import NamedTuple

from smarts._jit import RngState, Vector, inlined, with_methods
from smarts.agents.context import AgentContext
from smarts.agents.interface import Agent
from smarts.agents.state import Algorithm
from smarts.core.loop import run_step
from smarts.simulation.step_record import record_step
from smarts.tasks.critters.cell_types import Outcome, Texture
from smarts.tasks.critters.hexgrid import clear_cell, fill_random_cell, move_forward, wrap_index
from smarts.tasks.critters.observation import (
    get_adjacent_texture,
    get_night_flag,
    rotate_observation,
)
from smarts.tasks.critters.state import MAX_STRENGTH, Action, CritterRecord, Grid, Rules, State


@with_methods
class CritterEnvironment(NamedTuple):
    grid: Grid
    critter: CritterRecord
    rules: Rules
    rng: RngState

    def observe(self) -> int:
        return self.rules.encoder.observe_surroundings(self.grid, self.critter)

    def mask_actions(self, observation: int, values: Vector) -> Vector:
        return values

    def apply_action(self, observation: int, action: int) -> tuple[float, int, bool, bool]:
        """Starvation truncates a life. It does not terminate it, since a critter can be revived."""
        grid, critter, rules, rng = self
        reward = 0.0
        if action == Action.REST:
            critter.outcome = Outcome.RESTED
        elif action != Action.MOVE:
            critter.outcome = Outcome.TURNED
            critter.heading = wrap_index(critter.heading + action, 6)
            observation = rotate_observation(observation, action)
        else:
            texture = get_adjacent_texture(observation, 0)
            cell_rule = rules.cell_rules[get_night_flag(observation), texture]
            critter.outcome = cell_rule.outcome
            reward = cell_rule.reward
            if not cell_rule.blocks:
                move_forward(grid, critter, texture, cell_rule.is_food, rng)
                observation = self.observe()
        reward -= rules.action_costs[action]

        critter.outcomes[critter.outcome] += 1
        critter.reinforcement += reward
        critter.strength = min(MAX_STRENGTH, critter.strength + reward)
        has_starved = False
        if critter.strength <= 0:
            critter.strength = 0.0
            has_starved = rules.starvation
            if has_starved:
                kill_critter(grid, critter)
        return reward, observation, False, has_starved


@inlined
def take_turn(state: State, index: int, agent: Agent, is_recorded: bool) -> None:
    """Run one step of the loop for the critter at `index`."""
    critter = state.bodies[index]
    step_record = state.last[index]
    rules = state.rules
    environment = CritterEnvironment(state.grid, critter, rules, state.rng)
    approximator = rules.approximators.bind_approximator(critter, state.weights, rules.encoder)
    settings = rules.approximators.settings[critter.group]
    algorithm = Algorithm(settings.update, settings.exploration)
    context = AgentContext(
        approximator, environment, settings, algorithm, critter, step_record, state.rng, index
    )

    decision, transition, result = run_step(environment, agent, context)

    if rules.encoder.has_table(critter.group):
        table_row = rules.encoder.list_active_features(critter.group, transition.observation)[0]
        state.visited[critter.first_row + table_row] = True
    if is_recorded or transition.truncated:  # a dead critter shows its last turn
        record_step(step_record, context, decision, transition, result)
        step_record.action_cost = rules.action_costs[transition.action]


@inlined
def kill_critter(grid: Grid, critter: CritterRecord) -> None:
    critter.alive = False
    critter.strength = 0.0
    grid.counters[0].alive -= 1
    clear_cell(grid, critter.row, critter.column)


@inlined
def respawn_critter(grid: Grid, critter: CritterRecord, rng: RngState) -> None:
    """Put `critter` on a random empty cell at full strength, if there is such a cell."""
    if grid.counters[0].empties > 0:
        critter.row, critter.column = fill_random_cell(grid, Texture.CRITTER.value, rng)
        critter.alive = True
        critter.strength = MAX_STRENGTH
        grid.counters[0].alive += 1
