"""The Mazes workspace: the maze, the last update, the table and the plots."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from smarts.agents.registry import AnyStatelessAgent
from smarts.errors import InputError, format_count
from smarts.lessons.lesson import Lesson
from smarts.simulation.base import Cell
from smarts.storage.csv_export import Table
from smarts.tasks.maze import engine, reports
from smarts.tasks.maze.dynamic_programming import PLANNING_METHODS, Planner
from smarts.tasks.maze.maze import Maze, warm_up
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.parsers.import_options import AmbiguousMazeError
from smarts.tasks.maze.scenario import TOPICS, MazeScenario
from smarts.ui.maze import commands
from smarts.ui.maze.charts import CHARTS, TITLES, MazeChartSources
from smarts.ui.maze.color_scale import ColorBar
from smarts.ui.maze.editing import MazeBrush
from smarts.ui.maze.generator_dialog import show_labyrinth_dialog
from smarts.ui.maze.import_handler import import_clipboard_maze
from smarts.ui.maze.legend import format_maze_legend
from smarts.ui.maze.path_animation import PathAnimation
from smarts.ui.maze.planning import PlanningController, run_planner_iterations
from smarts.ui.maze.preview import ImportPreviewDialog
from smarts.ui.maze.snapshot import MazeSnapshot
from smarts.ui.maze.table import QValueTable
from smarts.ui.maze.update_panel import UpdatePanel
from smarts.ui.maze.view import LAYERS, MazeView
from smarts.ui.plots.plot_row import PlotRow
from smarts.ui.session.manual_control import ManualControlBar
from smarts.ui.session.rewind import TimelineStatus
from smarts.ui.session.tab import Menus, Page, TableBuilders
from smarts.ui.session.workspace import Workspace
from smarts.ui.widgets.basic import (
    create_label,
    create_rich_label,
    make_shrinkable,
    set_accessibility,
)
from smarts.ui.widgets.commands import create_action, create_button, create_menu_button, fill_menu
from smarts.ui.widgets.forms import FormSection
from smarts.ui.widgets.layout import (
    STRETCH,
    create_card,
    create_column,
    create_panel,
    create_row,
    create_splitter,
)
from smarts.ui.widgets.panels import HideWhenEmpty, PanelToggle
from smarts.ui.widgets.presentation_view import UpdateEquation

MOVES = (("↑ North", "Up"), ("→ East", "Right"), ("↓ South", "Down"), ("← West", "Left"))


class MazeWorkspace(Workspace[Maze]):
    NOUN = "maze"
    SECTIONS = (
        (
            FormSection(
                "Rules",
                ("goal_reward", "hole_reward", "cliff_reward", "step_reward", "walls", "slip"),
            ),
            FormSection("Learning", ("learning_rate", "discount_rate", "update", "trace_decay")),
            FormSection("Choosing", ("choice", "exploitation_rate", "epsilon", "half_age")),
            FormSection(
                "More rules",
                ("pays", "bump_reward", "wind", "reward_noise", "episode_limit"),
                is_advanced=True,
            ),
            FormSection(
                "More learning",
                ("planning_steps", "exploration_bonus", "initial_value"),
                "Changing the initial value starts again.",
                is_advanced=True,
            ),
        ),
    )
    view: MazeView
    snapshot: MazeSnapshot | None

    def __init__(self) -> None:
        view = MazeView()
        self.brush = MazeBrush(view)
        super().__init__(view, self.brush.strip)
        self.brush.session = self.session
        self.planning = PlanningController(self.session)
        self.path_animation = PathAnimation(view)
        self.session.request_started.connect(self.path_animation.stop_animation)
        self.runner.halted.connect(self._on_halt)
        # Polls until the solver has computed the optimal values.
        self._solution_poll_timer = QTimer(self, singleShot=True, interval=250)
        self._solution_poll_timer.timeout.connect(self.runner.request_snapshot)
        self.episode_action = create_action(
            self, "&One episode", self.run_episode, "O", "Run to the end of this episode, at once."
        )
        self.train_action = create_action(
            self,
            "Train &until done",
            self.train_until_optimal,
            "T",
            "Run flat out until the greedy path is optimal.",
        )
        self.extra_run_actions = [self.episode_action, self.train_action]
        self._built_in_learner_action = create_action(
            self, "Use the built-&in learner", self._use_built_in_learner
        )
        self._built_in_learner_action.setVisible(False)
        self.layers = QActionGroup(self)
        for number, (name, tooltip) in enumerate(LAYERS.items(), 1):
            create_action(
                self.layers,
                name,
                self.runner.request_snapshot,
                str(number),
                tooltip,
                checkable=True,
            )
        self.layers.actions()[0].setChecked(True)
        tooltip = "Show one value a cell, that of its best action, instead of four Q-values."
        self.v_action = create_action(
            self, "Show &V", self.runner.request_snapshot, "V", tooltip, checkable=True
        )
        self.maze_menu_entries: list[QAction | QMenu | None] = [
            *(self._create_topic_menu(title, mazes) for title, mazes in TOPICS.items()),
            None,
            create_action(
                self,
                "&Paste a maze",
                self.paste_from_clipboard,
                "Ctrl+V",
                "Read a maze from copied text.",
            ),
            create_action(
                self,
                "Cop&y the maze",
                self.copy_to_clipboard,
                "Ctrl+Shift+C",
                "Copy it as text, with its path.",
            ),
        ]
        tooltip = "In a long run, each point is a mean since the one before."
        self.plots = PlotRow(CHARTS, TITLES, tooltip)

    @classmethod
    def create_initial_model(cls) -> Maze:
        return Maze()

    @classmethod
    def create_default_scenario(cls) -> MazeScenario:
        return MazeScenario.from_built_in("obstacle-course")

    def warm_up_engine(self) -> None:
        warm_up()

    def is_engine_cached(self) -> bool:
        return engine.run.is_cached

    @classmethod
    def recover_from_open_error(
        cls, page: Page, file_name: str, error: InputError, on_loaded: Callable[[Any], object]
    ) -> bool:
        """Open the import preview if the file is a maze whose symbols are ambiguous."""
        cause = error.__cause__
        if not isinstance(cause, AmbiguousMazeError):
            return False
        ImportPreviewDialog(
            page,
            file_name,
            cause,
            lambda create_maze: page.runner.submit_job(create_maze, on_loaded),
        ).open()
        return True

    def _create_topic_menu(self, title: str, mazes: Mapping[str, str]) -> QMenu:
        entries = [
            create_action(
                self, "Labyrinth…", lambda: show_labyrinth_dialog(self, self.open_document)
            )
            if name == "labyrinth"
            else create_action(self, maze_title, partial(self.open_built_in_maze, name))
            for name, maze_title in mazes.items()
        ]
        return fill_menu(QMenu(title, self), entries)

    def create_body(self) -> QWidget:
        color_bar = ColorBar()
        self.view.rescaled.connect(color_bar.show_scale)
        header = create_row(
            create_menu_button("Choose a maze", self.maze_menu_entries, "small"),
            10,
            *(create_button(action, "small") for action in self.layers.actions()),
            STRETCH,
            (color_bar, 3),
            4,
            margin=2,
            spacing=3,
        )
        self.manual_control_bar = ManualControlBar(MOVES, self.force_action)
        plan_button = create_menu_button(
            "Plan", list(self.planning.method_actions.values()), "small"
        )
        set_accessibility(
            plan_button, "Plan", "Work out the values from the rules, an iteration at a time."
        )
        buttons = (
            create_button(self.path_animation.action, "small", "Walk"),
            create_button(self.manual_control_bar.toggle, "small"),
        )
        self.update_panel = UpdatePanel(
            self.manual_control_bar,
            buttons,
            create_button(self.planning.method_actions[""], "small"),
            plan_button,
        )
        self.table = QValueTable()
        self._legend = make_shrinkable(create_rich_label())
        self.table.cell_selected.connect(self._on_cell_selected)
        self.table.cell_selected.connect(self.view.show_cell)
        self.view.cell_selected.connect(self._on_cell_selected)
        self.document.replaced.connect(self.table.scrollToTop)
        self.document.replaced.connect(lambda: self.view.select_cell(None))
        table_card = create_card(
            create_column(create_row(5, self.table.title), (self.table, 1), margin=3)
        )
        table_and_plots = create_splitter(
            "table and plots", (table_card, 245), (self.plots, 180), vertical=True
        )
        lesson_card = self.create_lesson_card()
        lower_panel = create_panel(create_row((lesson_card, 4), (table_and_plots, 5)))
        side_panel = create_splitter(
            "step and the rest", (self.update_panel, 245), (lower_panel, 416), vertical=True
        )
        self._step_panel = PanelToggle(self, "This step", self.update_panel)
        PanelToggle(self, "Q table", table_card)
        self._plots_panel = PanelToggle(self, "Plots", self.plots)
        self.manual_control_bar.toggle.toggled.connect(self._step_panel.show_panel)
        HideWhenEmpty(table_and_plots, table_card, self.plots)
        HideWhenEmpty(lower_panel, lesson_card, table_and_plots)
        HideWhenEmpty(side_panel, self.update_panel, lower_panel)
        self.title = create_label(role="heading")
        caption = create_row(
            (self._legend, 1), self.title, create_button(self.v_action, "small"), margin=3
        )
        return create_splitter(
            "mazes", (self.create_view_card(header, self.note, caption), 660), (side_panel, 685)
        )

    def get_table_builders(self) -> TableBuilders:
        return {
            "Episodes": reports.build_episode_table,
            "Distance": reports.build_distance_table,
            "Q table": self._build_displayed_table,
        }

    def get_exportable_widgets(self) -> Mapping[str, QWidget]:
        return {"Maze": self.view, "This step": self.update_panel}

    def create_menus(self) -> Menus:
        menus = super().create_menus()
        export_text = partial(
            self.export_content, "Save maze as text", "Text (*.txt)", "maze", commands.write_drawing
        )
        menus["&File"].insert(0, create_action(self, "Save maze as &text…", export_text))
        maze_menu = menus["&Maze"]
        index = maze_menu.index(None)
        plan_menu = fill_menu(QMenu("P&lan", self), list(self.planning.method_actions.values()))
        maze_menu[index:index] = [
            None,
            self.path_animation.action,
            self.manual_control_bar.toggle,
            plan_menu,
        ]
        tooltip = (
            "Edits from now on will be made at this step, when the maze is restarted or saved."
        )
        maze_menu += [
            self._built_in_learner_action,
            None,
            fill_menu(QMenu("Choose a &maze", self), self.maze_menu_entries),
            create_action(self, "Schedule a chan&ge here", self.schedule_change, tooltip=tooltip),
            create_action(
                self,
                "Cancel scheduled changes",
                lambda: self.session.edit_model(Maze.cancel_changes),
            ),
        ]
        menus["&View"] += [None, *self.layers.actions(), self.v_action]
        return menus

    def reset_view(self, params: MazeParams) -> None:
        super().reset_view(params)
        self._show_learned_values()
        if self.planning.method:
            self.planning.select_method("")

    def _show_learned_values(self) -> None:
        self.layers.actions()[0].trigger()
        self.v_action.setChecked(False)

    def prepare_lesson_view(self, lesson: Lesson) -> None:
        self._show_learned_values()  # the optimal values would reveal the answer
        super().prepare_lesson_view(lesson)
        self.planning.select_method(lesson.plan)

    def create_presentation_widgets(self) -> tuple[list[QWidget], list[QWidget]]:
        plan_button = create_menu_button("Plan", list(self.planning.method_actions.values()), "")
        controls: list[QWidget] = [
            create_button(self.manual_control_bar.toggle),
            plan_button,
            create_button(self.v_action),
        ]
        return [self.view, self.manual_control_bar], controls

    def get_update_equation(self) -> UpdateEquation:
        return self.update_panel.update_equation

    def take_snapshot(self, model: Maze) -> MazeSnapshot:
        return MazeSnapshot.from_maze(model, self.planning.ensure_planner(model))

    def advance_model(self, model: Maze | Planner, steps: int) -> str | None:
        if isinstance(model, Planner):
            return run_planner_iterations(model, steps)
        return super().advance_model(model, steps)

    def restart_run(self, seed: int | None = None, params: Any = None) -> None:
        if (
            self.snapshot
            and self.snapshot.planner
            and seed == self.snapshot.seed
            and params is None
        ):
            self.planning.select_method(self.planning.method)
            return
        super().restart_run(seed, params)
        lesson = self.lesson_panel.lesson
        if params is None and lesson and lesson.plan:
            self.planning.select_method(self.planning.method or lesson.plan)

    def _build_displayed_table(self, maze: Maze) -> Table:
        planner = self.planning.ensure_planner(maze)
        return (
            reports.build_planner_table(maze.plan, planner)
            if planner
            else reports.build_q_table(maze)
        )

    def replay_run(self, steps: int) -> None:
        self.planning.select_method("")
        super().replay_run(steps)

    def get_abandoned_curves(self, model: Maze) -> engine.Curves:
        return model.curves

    # Running.

    def run_episode(self) -> None:
        self.run_steps(math.inf, commands.finish_episode, unthrottled=True)

    def train_until_optimal(self) -> None:
        self.run_steps(math.inf, commands.TrainingJob(), unthrottled=True)

    def _on_halt(self, reason: str) -> None:
        if reason == commands.TRAINED_MESSAGE:
            self.path_animation.start_animation()

    def force_action(self, direction: int) -> None:
        def report_result(has_moved: bool) -> None:
            self.show_status_message("" if has_moved else "A move into a wall is not on offer.")

        if self.is_ready:
            self.runner.pause_run()
            self.session.edit_model(
                partial(commands.step_with_forced_action, direction), on_done=report_result
            )

    # Choosing and changing the maze.

    def open_built_in_maze(self, name: str) -> None:
        self.open_document(lambda: Maze(name, learner=self.session.model.params.learner))

    def _use_built_in_learner(self) -> None:
        if self.snapshot:
            self.restart_run(params=self.snapshot.params.changed({"learner": None}))

    def paste_from_clipboard(self) -> None:
        import_clipboard_maze(self, lambda maze: self.open_document(lambda: maze, is_unsaved=True))

    def schedule_change(self) -> None:
        def begin_editing(_: object) -> None:
            self.tools.set_editing(True)
            self.show_status_message(
                "Now edit the maze. After a restart it will change in that way at this step."
            )

        self.runner.pause_run()
        self.session.edit_model(Maze.schedule_change, begin_editing)

    def copy_to_clipboard(self) -> None:
        def set_clipboard(text: str) -> None:
            QApplication.clipboard().setText(text)
            self.show_status_message("Copied the maze as text.")

        self.runner.submit_job(lambda: str(self.session.model), set_clipboard)

    # Display.

    def show_snapshot(self, snapshot: MazeSnapshot, timeline_status: TimelineStatus) -> None:
        previous_snapshot = self.view.snapshot
        planner = snapshot.planner
        layer = "Planned" if planner else self.layers.checkedAction().text()
        self.view.show_snapshot(snapshot, layer, self.v_action.isChecked())
        learner_names = [
            learner_class.__name__ for learner_class in snapshot.params.learner_classes
        ]
        self.title.setText(" · ".join(filter(None, [snapshot.title, *learner_names])))
        self._built_in_learner_action.setVisible(bool(learner_names))
        self._legend.setText(format_maze_legend(snapshot, layer))
        if (
            previous_snapshot
            and previous_snapshot.steps != snapshot.steps
            and self.manual_control_bar.toggle.isChecked()
        ):
            self.view.show_cell(snapshot.position)  # the arrow keys move the agent, so cannot pan
        self.update_panel.show_snapshot(snapshot, self.view.selected_cell)
        self._update_actions(snapshot, timeline_status)
        if planner:
            self.show_status(PLANNING_METHODS[planner.method], unit="Iteration")
            self.table.show_snapshot(snapshot, layer, self.view.selected_cell)
            return
        self.show_status(
            format_count(snapshot.episodes, "episode"), snapshot.policy_report.diagnostic
        )
        if self.plots.show_throttled(
            MazeChartSources(snapshot, timeline_status.abandoned), self.runner.is_dropping_frames
        ):
            updated_cell = (
                snapshot.last_step.cell
                if snapshot.last_step and not self.runner.is_dropping_frames
                else None
            )
            self.table.show_snapshot(snapshot, layer, self.view.selected_cell or updated_cell)

    def _update_actions(self, snapshot: MazeSnapshot, timeline_status: TimelineStatus) -> None:
        is_learning = not snapshot.planner
        for control in (
            self.layers,
            self.v_action,
            self.manual_control_bar,
            self.manual_control_bar.toggle,
        ):
            control.setEnabled(is_learning)
        for action in (self.episode_action, self.train_action):
            action.setEnabled(is_learning and self.can_run)
        self.path_animation.action.setEnabled(is_learning and len(snapshot.path) > 1)
        self._plots_panel.set_applicable(is_learning)
        if not (is_learning or timeline_status.can_go_back):
            self.rewind_bar.back.setEnabled(False)
        if snapshot.solution.is_placeholder:
            self._solution_poll_timer.start()
        if snapshot.agent_class is not AnyStatelessAgent:  # which the warm-up compiles
            self.compile_loop_once(snapshot.agent_class, Maze.compile_loop)

    def _on_cell_selected(self, cell: Cell | None) -> None:
        """Pin the table to `cell`. Selecting the same cell again resumes following the updates."""
        self.view.select_cell(None if cell == self.view.selected_cell else cell)
        if self.snapshot and self.snapshot.planner and not self.presentation_view:
            self._step_panel.show_panel()  # it shows the cell's Bellman backup
        self.runner.request_snapshot()
