"""`Smarts/Critter-v0`: the agent controls one critter, and the others use their own learners."""

from typing import Any

import gymnasium

from smarts.envs import render_ansi, render_rgb
from smarts.envs.validation import make_reset_needed_error, validate_action, validate_render_mode
from smarts.envs.world_adapter import Info, Observation, WorldAdapter, resolve_params
from smarts.tasks.critters.critter import ACTION
from smarts.tasks.critters.params import Params
from smarts.tasks.critters.world import World

AGENT_INDEX = 0  # acts first, so the world cannot change between its observation and its action


class CritterEnv(gymnasium.Env[Observation, Any]):
    """An episode is one critter's life in a new world. `changes` override fields of `params`."""

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self, params: Params | None = None, render_mode: str | None = None, **changes: Any
    ) -> None:
        self.params = resolve_params(params, changes, "max_episode_steps")
        self.render_mode = validate_render_mode(render_mode, self.metadata["render_modes"])
        self.observation_space = next(WorldAdapter.iter_observation_spaces(self.params))
        self.action_space = WorldAdapter.create_action_space()
        self._adapter: WorldAdapter | None = None

    @property
    def world(self) -> World:
        """The current episode's world, for inspection or saving."""
        if self._adapter is None:
            raise make_reset_needed_error()
        return self._adapter.world

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        adapter = WorldAdapter(self.params, seed, self.np_random)
        self._adapter = adapter
        return adapter.get_observation(AGENT_INDEX), adapter.build_info(AGENT_INDEX)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        adapter = self._adapter
        if adapter is None or adapter.is_dead(AGENT_INDEX):
            raise make_reset_needed_error()
        adapter.set_action(AGENT_INDEX, validate_action(action, ACTION))
        adapter.step_world()
        terminated = adapter.is_dead(AGENT_INDEX)
        return (
            adapter.get_observation(AGENT_INDEX),
            adapter.get_reward(AGENT_INDEX),
            terminated,
            False,
            adapter.build_info(AGENT_INDEX),
        )

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return render_rgb.render_world(self.world, AGENT_INDEX)
        return render_ansi.render_world(self.world, AGENT_INDEX) if self.render_mode else None
