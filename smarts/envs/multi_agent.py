"""PettingZoo environments, AEC and parallel, in which every critter is an external agent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Space
from pettingzoo import AECEnv, ParallelEnv

from smarts.envs import render_ansi, render_rgb
from smarts.envs.validation import (
    make_reset_needed_error,
    validate_action,
    validate_render_mode,
    validate_seed,
)
from smarts.envs.world_adapter import (
    MAX_CRITTER_EPISODE_STEPS,
    Info,
    Observation,
    WorldAdapter,
    resolve_params,
)
from smarts.errors import InputError, make_unknown_name_error, quote_value
from smarts.params.fields import Count
from smarts.params.limits import MAX_STEPS
from smarts.storage.console import prepare_console
from smarts.tasks.critters.critter import ACTION
from smarts.tasks.critters.params import Params
from smarts.tasks.critters.world import World

MAX_CYCLES = Count("max_cycles", "The time limit, in steps of the world.", 1, MAX_STEPS)


class MultiAgentCritterEnv:
    """The base of the AEC and parallel environments. `critter_i` is `world.critters[i]`."""

    metadata: dict[str, Any] = {  # noqa: RUF012
        "name": "smarts_critters_v0",
        "render_modes": ["rgb_array", "ansi", "human"],
        "render_fps": 10,
        "is_parallelizable": False,  # each turn changes the next critter's observation
    }

    def __init__(
        self,
        params: Params | None = None,
        render_mode: str | None = None,
        max_cycles: int | None = MAX_CRITTER_EPISODE_STEPS,
        **changes: Any,
    ) -> None:
        self.params = resolve_params(params, changes, "max_cycles")
        self.render_mode = validate_render_mode(render_mode, self.metadata["render_modes"])
        if render_mode == "human":
            prepare_console()
        self.max_cycles = None if max_cycles is None else MAX_CYCLES.validate_value(max_cycles)
        self._indices = {f"critter_{index}": index for index in range(self.params.critters)}
        self.possible_agents = list(self._indices)
        self.agents: list[str] = []
        # Each agent has separate space instances, so that they can be seeded independently.
        self.observation_spaces = dict(
            zip(self._indices, WorldAdapter.iter_observation_spaces(self.params), strict=True)
        )
        self.action_spaces = {agent: WorldAdapter.create_action_space() for agent in self._indices}
        self._rng = np.random.default_rng()
        self._episode_adapter: WorldAdapter | None = None

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[self._validate_agent(agent)]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[self._validate_agent(agent)]

    @property
    def world(self) -> World:
        """The current episode's world, for inspection or saving."""
        return self._adapter.world

    def observe(self, agent: str) -> Observation:
        return self._adapter.get_observation(self._indices[self._validate_agent(agent)])

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return render_rgb.render_world(self.world)
        if self.render_mode == "ansi":
            return render_ansi.render_world(self.world)
        self._render_if_human()
        return None

    def close(self) -> None:
        """Do nothing. PettingZoo requires `close` of any environment that defines `render`."""

    @property
    def _adapter(self) -> WorldAdapter:
        if self._episode_adapter is None:
            raise make_reset_needed_error()
        return self._episode_adapter

    def _validate_agent(self, agent: str) -> str:
        if agent not in self._indices:
            raise make_unknown_name_error("agent", str(agent), self.possible_agents[:10])
        return agent

    def _start_episode(self, seed: int | None) -> dict[str, Info]:
        if seed is not None:
            seed = validate_seed(seed)
            self._rng = np.random.default_rng(seed)
        self._episode_adapter = WorldAdapter(self.params, seed, self._rng)
        self.agents = list(self.possible_agents)
        self._render_if_human()
        return {
            agent: self._episode_adapter.build_info(index) for agent, index in self._indices.items()
        }

    def _is_time_limit_reached(self) -> bool:
        return self.max_cycles is not None and self.world.steps >= self.max_cycles

    def _render_if_human(self) -> None:
        if self.render_mode == "human":
            print(render_ansi.render_world(self.world))


class AECCritterEnv(MultiAgentCritterEnv, AECEnv[str, Observation, Any]):
    """Critters act in turn, and each observes the effects of earlier turns, as in `World.step`."""

    def reset(self, seed: int | None = None, options: Info | None = None) -> None:
        self.infos = self._start_episode(seed)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.agent_selection = self._previous_agent = self.agents[0]

    def step(self, action: Any) -> None:
        if not self.agents:
            raise make_reset_needed_error()
        agent = self.agent_selection
        adapter = self._adapter
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise InputError(
                    f"The episode has ended for {agent}, so its action must be None, "
                    f"not {quote_value(action)}."
                )
            self._was_dead_step(action)
            return

        index = self._indices[agent]
        adapter.set_action(index, validate_action(action, ACTION))
        next_index = adapter.step_critter(index)

        # Only the critter that acts is rewarded, so there is just one old reward to clear.
        if self._previous_agent in self.rewards:
            self.rewards[self._previous_agent] = 0.0
        self._previous_agent = agent
        self.rewards[agent] = self._cumulative_rewards[agent] = adapter.get_reward(index)
        self.terminations[agent] = adapter.is_dead(index)
        self.infos[agent] = adapter.build_info(index)
        is_time_limit_reached = self._is_time_limit_reached()
        if is_time_limit_reached:
            self.truncations = {
                other_agent: not self.terminations[other_agent] for other_agent in self.agents
            }

        if next_index < len(self.possible_agents):
            self.agent_selection = self.possible_agents[next_index]
        if is_time_limit_reached or self.terminations[agent]:
            self._deads_step_first()
        self._render_if_human()


class ParallelCritterEnv(MultiAgentCritterEnv, ParallelEnv[str, Observation, Any]):
    """All agents observe the world between steps. Their actions are then applied in turn."""

    def reset(
        self, seed: int | None = None, options: Info | None = None
    ) -> tuple[dict[str, Observation], dict[str, Info]]:
        infos = self._start_episode(seed)
        return {agent: self.observe(agent) for agent in self.agents}, infos

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[
        dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]
    ]:
        if not self.agents:
            raise make_reset_needed_error()
        adapter = self._adapter
        acting_indices = {agent: self._indices[agent] for agent in self.agents}
        for agent, action in self._validate_actions(actions).items():
            adapter.set_action(acting_indices[agent], action)
        adapter.step_world()

        terminations = {agent: adapter.is_dead(index) for agent, index in acting_indices.items()}
        is_time_limit_reached = self._is_time_limit_reached()
        self.agents = (
            []
            if is_time_limit_reached
            else [agent for agent in acting_indices if not terminations[agent]]
        )
        self._render_if_human()
        return (
            {agent: adapter.get_observation(index) for agent, index in acting_indices.items()},
            {agent: adapter.get_reward(index) for agent, index in acting_indices.items()},
            terminations,
            {agent: is_time_limit_reached and not terminations[agent] for agent in acting_indices},
            {agent: adapter.build_info(index) for agent, index in acting_indices.items()},
        )

    def _validate_actions(self, actions: Mapping[str, Any]) -> dict[str, int]:
        """Return each living agent's action. Others are ignored: wrappers often pad with them."""
        if not isinstance(actions, Mapping):
            raise InputError(f"Give a dict from agents to actions, not {quote_value(actions)}.")
        for agent in actions:
            self._validate_agent(agent)
        validated_actions = {}
        for agent in self.agents:
            if agent not in actions:
                raise InputError(f"There is no action for {agent}. Every living critter needs one.")
            try:
                validated_actions[agent] = validate_action(actions[agent], ACTION)
            except InputError as error:
                raise InputError(f"{agent}: {error}") from None
        return validated_actions
