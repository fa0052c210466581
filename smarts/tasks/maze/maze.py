"""An agent learning a maze."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, generate_seed
from smarts.agents.registry import get_agent_spec
from smarts.agents.spec import AgentSpec
from smarts.custom_learners.errors import LearnerError
from smarts.errors import InputError, require_type
from smarts.params.fields import Count
from smarts.params.limits import SEED, STEPS
from smarts.simulation.base import Cell, validate_cell
from smarts.simulation.downsampling import compute_next_sample_count
from smarts.simulation.loader import LearnerClasses, open_file_or_built_in
from smarts.simulation.read_only import make_read_only
from smarts.simulation.step_record import adapt_to_custom_learner
from smarts.storage.archive import Archive, ArchiveContents
from smarts.storage.files import PathLike
from smarts.storage.toml_io import validate_note
from smarts.tasks.maze import editing, policy_diagnostics, serialization
from smarts.tasks.maze.custom_cells import CELL_REWARD
from smarts.tasks.maze.custom_learner import strip_built_in_methods
from smarts.tasks.maze.dynamic_programming import Planner
from smarts.tasks.maze.layout import DIRECTIONS, CustomCell, Plan, Tile
from smarts.tasks.maze.loader import import_scenario
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.parsers.import_options import CellArgument, Legend
from smarts.tasks.maze.scenario import MazeScenario
from smarts.tasks.maze.simulation import UNMEASURED, MazeSimulation
from smarts.tasks.maze.solver import check_rules
from smarts.tasks.maze.state import (
    DISTANCE,
    MoveReport,
    create_state,
)
from smarts.tasks.maze.transitions import MAZE_ACTION_COUNT, unpack_action_masks

MIN_TRAINING_STEPS = 10_000_000
MAX_TRAINING_STEPS = 2_000_000_000
ACTION_FIELD = Count(
    "The action", "0 is north, 1 east, 2 south and 3 west.", 0, MAZE_ACTION_COUNT - 1
)


class Maze(MazeSimulation):
    """`plan` is a built-in maze's name or a Plan. Keywords change single parameters."""

    KIND = "maze"

    def __init__(
        self,
        plan: str | Plan = "obstacle-course",
        params: MazeParams | None = None,
        seed: int | None = None,
        note: str = "",
        **changes: object,
    ) -> None:
        seed = generate_seed() if seed is None else SEED.validate_value(seed)
        if not isinstance(plan, Plan):
            base = MazeScenario.from_built_in(require_type(plan, str), seed)
        else:
            base = (
                MazeScenario(plan=plan, params=params) if params else MazeScenario.from_plan(plan)
            )
        self._note = validate_note(note) or ("" if params else base.note)
        self._params = require_type(params or base.params, MazeParams).changed(changes)
        check_rules(base.plan, self._params)
        self._set_attributes(seed=seed, plan=base.plan, scheduled_plan=base.plan)
        self._set_attributes(
            state=create_state(base.plan, strip_built_in_methods(self._params), seed)
        )
        self._create_adapter_pool()
        self.state.by_step[0, 0, DISTANCE] = UNMEASURED
        if self.solver.is_ready:
            self._measure_start()

    @classmethod
    def from_text(
        cls,
        text: str,
        seed: int | None = None,
        *,
        legend: Legend = None,
        start: CellArgument = None,
        goal: CellArgument = None,
        **changes: object,
    ) -> Self:
        """`legend` says what symbols mean, as in "1=wall,0=floor". A cell is (row, column)."""
        scenario = import_scenario(require_type(text, str), legend, start, goal)
        return cls(scenario.plan, scenario.params, seed, scenario.note, **changes)

    @classmethod
    def load(
        cls,
        path: PathLike,
        learner: LearnerClasses = (),
        *,
        allow_partial_state: bool = False,
        legend: Legend = None,
        start: CellArgument = None,
        goal: CellArgument = None,
    ) -> Self:
        """Open a saved maze, a scenario, a drawing, a picture or a built-in maze by its name.

        The keywords are `from_text`'s.
        """
        loaded = open_file_or_built_in(path, legend=legend, start=start, goal=goal)
        return cls._convert_loaded(loaded, path, learner, allow_partial_state)

    @classmethod
    def from_scenario(cls, scenario: MazeScenario) -> Self:
        return cls(scenario.plan, scenario.params, scenario.seed, scenario.note)

    @property
    def scenario(self) -> MazeScenario:
        return MazeScenario(
            plan=self.scheduled_plan, params=self._params, seed=self.seed, note=self.note
        )

    def restarted(self, params: MazeParams | None = None, seed: int | None = None) -> Self:
        """Return the maze as it is now, with an untrained agent."""
        seed = self.seed if seed is None else seed
        return type(self)(self.scheduled_plan, params or self._params, seed, self.note)

    def save(self, path: PathLike) -> None:
        with suppress(LearnerError):  # the table is shown until its learner is supplied
            _ = self.q_table
        super().save(path)

    @property
    def _agent_spec(self) -> AgentSpec:
        return get_agent_spec(strip_built_in_methods(self._params))

    def _serialize_state(self) -> ArchiveContents:
        self._measure_start()
        return serialization.serialize_state(self.scheduled_plan, self.state, self._agent_spec)

    def _restore_state(self, archive: Archive) -> None:
        plan = serialization.read_plan(archive)
        params = MazeParams().changed(archive.get_value("params", dict))
        check_rules(plan, params)
        state = create_state(plan, strip_built_in_methods(params), self.seed)
        self._set_attributes(scheduled_plan=plan, _params=params, state=state)
        serialization.restore_state(archive, state, self._agent_spec)
        self._set_attributes(plan=plan.get_stage(self.steps))
        serialization.check_restored_state(state, self.solver.transitions)
        self._create_adapter_pool()

    def __repr__(self) -> str:
        return f"<Maze seed {self.seed}, step {self.steps:,}, {self.episodes:,} episodes>"

    def __str__(self) -> str:
        return self.plan.format_drawing(self.greedy_path if self.path_length else ())

    # Running.

    def solve(self, method: str = "value-iteration", iterations: int | None = None) -> Floats:
        """Return V as [row, column], by `method`. With no `iterations`, run until convergence."""
        planner = self.planner(method)
        planner.run_iterations(iterations)
        return planner.values.reshape(self.plan.tiles.shape)

    def planner(self, method: str) -> Planner:
        return Planner(self.solver.transitions, self._params, method)

    def run_episodes(self, episodes: int = 1, steps: int = MIN_TRAINING_STEPS) -> int:
        """Run `episodes` more episodes, or at most `steps` steps. Return the number of steps."""
        end = self.episodes + STEPS.validate_value(episodes)
        return sum(
            self._run_steps(batch, end - self.episodes) for batch in self.iter_batches(steps)
        )

    def train(self, steps: int | None = None) -> bool:
        """Step until it is `solved`, and return whether `steps` were enough (or `training_cap`).

        Without `steps`, it takes none if `diagnosis` says that they could not succeed.
        """
        if steps is None and self.diagnosis():
            return False
        end = self.steps + (self.training_cap if steps is None else STEPS.validate_value(steps))
        while self.steps < end:
            # It is checked at fixed steps, so that splitting the call changes nothing.
            check_step = compute_next_sample_count(self.steps, 10)
            self.step(min(check_step, end) - self.steps)
            if self.steps == check_step and self.solved:
                return True
        return self.solved if steps is None else False

    @property
    def training_cap(self) -> int:
        """A random walk needs about cells × moves steps for an episode, and this allows 1,000."""
        episode = len(self.solution.optimum.reachable_cells) * (self.shortest_length or 1)
        return min(max(1000 * episode, MIN_TRAINING_STEPS), MAX_TRAINING_STEPS)

    def is_action_allowed(self, action: int) -> bool:
        """Return True if `action` is allowed in the agent's present cell."""
        return bool(self.solver.transitions.action_mask[self.state.agent[0].cell] >> action & 1)

    def drive(self, action: int) -> None:
        """Force the next `action`. The agent learns from it as from any other."""
        action = ACTION_FIELD.validate_value(action)
        if not self.is_action_allowed(action):
            raise InputError(
                f"There is a wall to the {DIRECTIONS[action]}, so that is not on offer."
            )
        self.state.agent[0].forced_action = action
        self.record_change()

    # Changing.

    def paint(self, cells: Iterable[Cell], tile: int) -> int:
        """Set `cells` to `tile`, and return how many changed. The start stays floor."""
        if tile not in list(Tile):
            raise InputError("Paint with one of the Tile values, such as Tile.WALL.")
        return self._apply_edit(editing.paint_tiles(self.plan, self._validate_cells(cells), tile))

    def paint_reward(
        self, cells: Iterable[Cell], reward: float, ends: bool = False, jump: Cell | None = None
    ) -> int:
        """Give `cells` their own `reward`. They may also end the episode, or jump."""
        if ends and jump:
            raise InputError("A cell can end the episode or jump, but not both.")
        custom_cell = CustomCell(CELL_REWARD.validate_value(reward), bool(ends))
        jump_target = jump and self._validate_cells([jump])[0]
        known_cells = self.scheduled_plan.all_custom_cells
        plan = editing.paint_custom_cells(
            self.plan, known_cells, self._validate_cells(cells), custom_cell, jump_target
        )
        return self._apply_edit(plan)

    def set_wall(self, one: Cell, other: Cell, present: bool | None = True) -> int:
        """Add or remove a thin wall between adjacent cells. `present=None` toggles it."""
        one, other = self._validate_cells([one, other])
        return self._apply_edit(editing.set_thin_wall(self.plan, one, other, present))

    def move_start(self, cell: Cell) -> None:
        self._change_plan(
            editing.move_start_cell(self.plan, self._validate_cells([cell])[0]), "start moved"
        )
        record = self.state.agent[0]
        if self.steps == record.ended_at_step:  # the episode has not begun
            record.cell = self.solver.transitions.start

    def schedule_change(self) -> None:
        """From now on, edits apply only from this step. A restart replays them when it is due."""
        if not self.steps:
            raise InputError("Run to the step at which the maze is to change, and then do this.")
        schedule = Plan.from_stages(self.scheduled_plan.stages | {self.steps: self.plan})
        self._set_attributes(scheduled_plan=schedule)
        self._change_plan(schedule.get_stage(self.steps), "maze changed")

    def cancel_changes(self) -> None:
        """Keep the maze as it is now, for every step of the run."""
        self._set_attributes(scheduled_plan=replace(self.plan, changes=()))
        self._change_plan(self.scheduled_plan, "changes cancelled")

    def _validate_cells(self, cells: Iterable[Cell]) -> list[Cell]:
        return [validate_cell(cell, self.plan.tiles.shape) for cell in cells]

    def _apply_edit(self, plan: Plan) -> int:
        changed_count = editing.count_changed_cells(self.plan, plan)
        if changed_count:
            self._change_plan(plan, "maze edited")
        return changed_count

    def _change_plan(self, plan: Plan, description: str) -> None:
        schedule = editing.replace_stage(self.scheduled_plan, self.steps, plan)
        check_rules(schedule, self._params)
        self._set_attributes(scheduled_plan=schedule)
        self._apply_layout(schedule.get_stage(self.steps))
        self.record_change(description)

    # Inspecting.

    @property
    def learner(self) -> Any:
        """The instance of your own class, if there is one."""
        return self.adapter_pool.by_agent[0].learner if self.adapter_pool else None

    @property
    def position(self) -> Cell:
        return self.plan.get_cell(self.state.agent[0].cell)

    @property
    def last_step(self) -> MoveReport | None:
        move = MoveReport.from_state(self.state, self.plan) if self.steps else None
        if move and self.adapter_pool:
            after = self.q_table[self.plan.get_cell_index(move.cell)]
            return adapt_to_custom_learner(move, self.adapter_pool.by_agent[0], after)
        return move

    @property
    def on_offer(self) -> NDArray[np.bool_]:
        """[row, column, action]. Nothing is on offer in a cell where the agent cannot stand."""
        transitions = self.solver.transitions
        masks = (transitions.action_mask * transitions.is_decision_state).reshape(
            self.plan.tiles.shape
        )
        return make_read_only(unpack_action_masks(masks))

    @property
    def q(self) -> Floats:
        """A read-only copy of the table, [row, column, action], with 0 for what is not on offer."""
        table = self.q_table.reshape(*self.plan.tiles.shape, -1)
        return make_read_only(np.where(self.on_offer, table, 0.0))

    @property
    def values(self) -> Floats:
        """V as it has been learned, [row, column]: the best of each cell's Q-values."""
        is_allowed = self.on_offer
        best = np.where(is_allowed, self.q, -np.inf).max(axis=-1)
        return make_read_only(np.where(is_allowed.any(axis=-1), best, 0.0))

    @property
    def q_optimal(self) -> Floats:
        return make_read_only(
            self.solution.optimum.q_values.reshape(*self.plan.tiles.shape, -1).copy()
        )

    @property
    def visits(self) -> NDArray[np.int64]:
        """How many steps have been taken from each [row, column]."""
        return make_read_only(self.state.visits.reshape(self.plan.tiles.shape).copy())

    @property
    def greedy_path(self) -> list[Cell]:
        """From the start to a goal, a hole or a cliff, or to where it loops or knows nothing."""
        return list(map(self.plan.get_cell, self.solution.find_greedy_path(self.q_table).tolist()))

    @property
    def path_length(self) -> int | None:
        """The moves on the greedy path, or None if that does not reach a goal."""
        path = self.solution.find_greedy_path(self.q_table)
        return len(path) - 1 if self.plan.goals.flat[path[-1]] else None

    @property
    def shortest_length(self) -> int | None:
        return self.solution.shortest_length

    @property
    def solved(self) -> bool:
        """Whether its greedy action is an optimal one wherever acting greedily can take it."""
        return policy_diagnostics.is_solved(self.solution, self.q_table)

    @property
    def policy_status(self) -> policy_diagnostics.PolicyAssessment:
        state = self.state._replace(weights=self.q_table)
        return policy_diagnostics.assess_policy(
            self.solution, state, self.solution.find_greedy_path(state.weights)
        )

    def diagnosis(self) -> str | None:
        """Return why no amount of training can solve the maze, or None."""
        diagnostic = policy_diagnostics.diagnose_training(self.solution, self.state)
        return diagnostic if diagnostic and not self.solved else None

    @property
    def distance(self) -> float:
        """The mean of |Q − Q*| over the actions on offer, in the cells that it can reach."""
        return float(self.sample[DISTANCE])


def warm_up() -> None:
    """Compile the engine, or load it from the cache, so that no later call has to wait."""
    Maze.from_text("S$").train()
