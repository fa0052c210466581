"""A world of learning critters."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, Records, generate_seed
from smarts.custom_learners.adapter_pool import CUSTOM_TURN_COST
from smarts.errors import InputError, require_type
from smarts.params.limits import SEED
from smarts.simulation.base import Cell, Simulation
from smarts.simulation.read_only import make_read_only
from smarts.storage.archive import Archive, ArchiveContents
from smarts.storage.toml_io import validate_note
from smarts.tasks.critters import editing, engine, serialization
from smarts.tasks.critters.brain import Brain
from smarts.tasks.critters.cell_types import Outcome, Texture
from smarts.tasks.critters.critter import Critter, CritterList
from smarts.tasks.critters.custom_learners import (
    create_adapter,
    create_adapter_pool,
    run_with_callbacks,
)
from smarts.tasks.critters.diagnosis import diagnose_world
from smarts.tasks.critters.evolution_state import (
    Generations,
    get_bodies_before_births,
    summarize_generations,
)
from smarts.tasks.critters.initialization import apply_params, create_state
from smarts.tasks.critters.layout import Layout
from smarts.tasks.critters.metrics import (
    BERRY_MEALS,
    COLUMNS,
    FIRST_INTERVAL,
    Curve,
    Totals,
    build_curves,
)
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.reproduction import has_pending_births
from smarts.tasks.critters.scenario import WorldScenario
from smarts.tasks.critters.state import State


class World(Simulation[Params, State]):
    KIND = "world"

    layout: Layout | None
    is_edited = False  # by hand, so that the seed no longer says where everything was

    def __init__(
        self,
        params: Params | None = None,
        seed: int | None = None,
        layout: Layout | None = None,
        note: str = "",
    ) -> None:
        params = Params() if params is None else require_type(params, Params)
        layout = None if layout is None else require_type(layout, Layout)
        self._params = layout.fit_params(params) if layout else params
        self._note = validate_note(note)
        seed = generate_seed() if seed is None else SEED.validate_value(seed)
        state = create_state(self._params, seed, layout)
        self._set_attributes(seed=seed, layout=layout, state=state)
        engine.compute_totals(state.bodies, state.history.groups[0], state.history.critters[0])
        self._set_attributes(adapter_pool=create_adapter_pool(state, self._params, seed))

    @classmethod
    def from_scenario(cls, scenario: WorldScenario) -> Self:
        return cls(scenario.params, scenario.seed, scenario.layout, scenario.note)

    @property
    def scenario(self) -> WorldScenario:
        """How it began, with today's parameters. If edited by hand, with the map as it is now."""
        layout = Layout.from_state(self.state) if self.is_edited else self.layout
        params = layout.fit_params(self._params) if layout else self._params
        return WorldScenario(params=params, seed=self.seed, layout=layout, note=self.note)

    def restarted(self, params: Params | None = None, seed: int | None = None) -> Self:
        """Return a world that begins as this one did. A drawn map stays if it fits the counts."""
        params = self._params if params is None else require_type(params, Params)
        layout = self.layout if self.layout and self.layout.is_compatible_with(params) else None
        return type(self)(params, self.seed if seed is None else seed, layout, self.note)

    def __repr__(self) -> str:
        return f"<World seed {self.seed}, step {self.steps:,}, {self.alive:,} alive>"

    @property
    def steps(self) -> int:
        return int(self.state.grid.counters["step"][0])

    @property
    def alive(self) -> int:
        """How many survived the last step. Newborns count once they have taken a step."""
        return int(np.count_nonzero(self.reported_bodies["alive"]))

    @property
    def reported_bodies(self) -> Records:
        """The bodies that results describe: on a step with births, the generation that ended."""
        return make_read_only(get_bodies_before_births(self.state).view())

    @property
    def first_interval(self) -> int:
        return FIRST_INTERVAL

    @property
    def night(self) -> bool:
        """Whether the next step is taken at night."""
        return bool(self._params.day_length and self.steps // self._params.day_length % 2)

    @property
    def critters(self) -> CritterList:
        return CritterList(self)

    @property
    def cells(self) -> NDArray[np.uint8]:
        """A read-only copy of the grid: the `Texture` at each [row, column]."""
        return make_read_only(self.state.grid.cells.copy())

    @property
    def has_custom_learners(self) -> bool:
        return bool(self.adapter_pool and self.adapter_pool.by_agent)

    def _run_steps(self, steps: int, watched_index: int = 0, outcome_mask: int = 0) -> int:
        state = self.state
        pool = self.adapter_pool
        if not (pool and pool.by_agent):
            run = engine.get_loops(state).run
            return run.call_unchecked(state, steps, watched_index, outcome_mask, None, 0)
        with pool.resume_run(self.record_change):
            if not steps:  # an interrupted step stays interrupted
                return 0
            return run_with_callbacks(pool, self._params, state, steps, watched_index, outcome_mask)

    def step_until(self, critter: Critter, outcomes: Iterable[Outcome], steps: int) -> bool:
        """Step until `critter` has one of `outcomes` or dies. Return False if `steps` run out."""
        index = self.check_critter(critter).index
        outcome_mask = sum({1 << Outcome(outcome) for outcome in outcomes})
        return not critter.alive or any(
            self._run_steps(batch, index, outcome_mask)
            and engine.has_awaited_outcome(critter.body, outcome_mask)
            for batch in self.iter_batches(steps)
        )

    def check_critter(self, critter: Critter) -> Critter:
        if not (
            isinstance(critter, Critter)
            and critter.world is self
            and type(critter.index) is int
            and 0 <= critter.index < len(self.state.bodies)
        ):
            raise InputError("That is not one of this world's critters.")
        return critter

    @property
    def groups(self) -> tuple[Group, ...]:
        return self._params.all_groups

    def _apply_params(self) -> None:
        self._set_attributes(state=apply_params(self.state, self._params))
        if self.adapter_pool:
            for index, adapter in self.adapter_pool.by_agent.items():
                adapter.params.sync_settings(self._get_agent_settings(index))

    def _get_agent_settings(self, agent: int) -> Group:
        return self.groups[int(self.state.bodies[agent].group)]

    def paint(self, cells: Iterable[Cell], texture: int) -> int:
        """Set `cells` to `texture`, and return how many changed. Critters stay."""
        changed_cells = editing.find_cells_to_paint(self.state.grid, cells, texture)
        if changed_cells:
            if texture == Texture.BERRY and not self._params.has_berries:
                params = self._params.changed({"feels_berries": True})
                if any(group.learner and not group.feels_berries for group in self.groups):
                    raise InputError(
                        "Berries need more inputs, which a Python learner cannot grow. "
                        "Start a world that has some, in Change params."
                    )
                self._set_attributes(
                    state=editing.extend_state_inputs(self.state, self._params, params),
                    _params=params,
                )
            editing.paint_cells(self.state.grid, changed_cells, texture)
            self._set_attributes(is_edited=True)
            self.record_change("map edited")
        return len(changed_cells)

    def add_critter(
        self,
        cell: Cell | None = None,
        heading: int = 0,
        group: str | None = None,
        brain: Brain | None = None,
    ) -> Critter:
        """Add a critter on `cell`, which must be empty, or on a random empty cell."""
        brain = None if brain is None else require_type(brain, Brain)
        name = None if group is None else require_type(group, str)
        params, group_index = editing.select_group(self._params, name, brain)
        settings = params.all_groups[group_index]
        index = len(self.state.bodies)
        adapters = {index: create_adapter(settings, self.seed, index)} if settings.learner else {}
        state = editing.append_critter(self.state, params, group_index, cell, heading, brain)
        if self.adapter_pool:
            self.adapter_pool.by_agent |= adapters
        self._set_attributes(_params=params, state=state, is_edited=True)
        overridden = brain and editing.describe_overridden_settings(
            brain.group, self.groups[group_index]
        )
        self.record_change(
            f"critter added, now with {overridden}" if overridden else "critter added"
        )
        return self.critters[-1]

    def diagnosis(self) -> str | None:
        """Return what has gone wrong, as measured, or None."""
        return diagnose_world(self.state, self._params)

    def revive(self) -> int:
        """Revive the dead at full strength, with what they learned. Return how many fitted."""
        count = engine.revive_critters(self.state.grid, self.state.bodies, self.state.rng)
        if count:
            self.record_change(f"{count:,} revived")
        return count

    def _compute_totals(self) -> tuple[Floats, Floats]:
        groups, critters = (np.empty(samples.shape[1:]) for samples in self.state.history)
        engine.compute_totals(get_bodies_before_births(self.state), groups, critters)
        return groups, critters

    @property
    def totals(self) -> Totals:
        """Sums over all critters, the dead too, since the first step."""
        return Totals.from_row(self._compute_totals()[0].sum(axis=0))

    @property
    def berry_meals(self) -> int:
        """How often food has paid `berry_reward`. The meals in `totals` paid `eating_reward`."""
        return int(self._compute_totals()[0][:, BERRY_MEALS].sum())

    @property
    def generations(self) -> dict[str, Generations]:
        """For each group that evolves, by its name."""
        evolution = self.state.evolution
        return {
            group.name: summarize_generations(evolution, index)
            for index, group in enumerate(self.groups)
            if evolution and group.evolves
        }

    @property
    def steps_to_next_generation(self) -> int | None:
        """Of whichever group is due first. None if none evolves."""
        lengths = filter(None, (group.generation_length for group in self.groups))
        return min((length - self.steps % length for length in lengths), default=None)

    @property
    def is_over(self) -> bool:
        """All are dead, and none will be born."""
        living_count = self.state.grid.counters["alive"][0]
        return not (living_count or has_pending_births(self.state.bodies, self.state.evolution))

    @property
    def group_curves(self) -> list[Curve]:
        return build_curves(self.steps, self.state.history.groups, self._compute_totals()[0])

    @property
    def curve(self) -> Curve:
        """The whole population's learning curve."""
        return Curve.sum(self.group_curves)

    def curve_of(self, critter: Critter) -> Curve:
        """Return the learning curve of `critter`. An untracked one has only the present step."""
        index = self.check_critter(critter).index
        totals = np.empty((1, len(COLUMNS)))
        unused = np.empty((len(self.groups), len(COLUMNS)))
        bodies = get_bodies_before_births(self.state)
        engine.compute_totals(bodies[index : index + 1], unused, totals)
        if index >= self.state.history.critters.shape[1]:
            return make_read_only(Curve(np.array([self.steps]), totals))
        return build_curves(self.steps, self.state.history.critters[:, index : index + 1], totals)[
            0
        ]

    @property
    def turns_per_step(self) -> int:
        custom_count = len(self.adapter_pool.by_agent) if self.adapter_pool else 0
        return 1 + len(self.state.bodies) + CUSTOM_TURN_COST * custom_count

    def _serialize_state(self) -> ArchiveContents:
        return serialization.serialize_state(self.state, self.layout, self.is_edited)

    def _restore_state(self, archive: Archive) -> None:
        self._params = params = Params.from_dict(archive.get_value("params", dict))
        state = serialization.read_state(archive, params)
        layout = serialization.read_layout(archive, params)
        self._set_attributes(
            state=state, layout=layout, is_edited=archive.get_value("edited", bool)
        )
        self._set_attributes(adapter_pool=create_adapter_pool(state, params, self.seed))


def warm_up() -> None:
    """Compile the engine, or load it from the cache, so that no later call has to wait."""
    world = World(seed=0)
    world.step()
    world.revive()
