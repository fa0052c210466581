"""The Critters workspace: the world, the lists, the plots and the inspectors."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QWidget

from smarts.lessons.lesson import Lesson
from smarts.tasks.critters import engine
from smarts.tasks.critters.brain import Brain
from smarts.tasks.critters.initialization import create_state
from smarts.tasks.critters.layout import Layout
from smarts.tasks.critters.params import EVOLUTION_FIELDS, Params
from smarts.tasks.critters.precompile import compile_loop
from smarts.tasks.critters.reports import (
    build_curve_table,
    build_gene_table,
    build_generation_table,
    build_weight_table,
)
from smarts.tasks.critters.world import World, warm_up
from smarts.ui.critters.charts import AbandonedRun
from smarts.ui.critters.editing import WorldEditor
from smarts.ui.critters.evaluation_cache import EvaluationCache
from smarts.ui.critters.groups_dialog import GroupsDialog
from smarts.ui.critters.inspector import HINT, Inspector
from smarts.ui.critters.selection import Selection
from smarts.ui.critters.snapshot import WorldSnapshot
from smarts.ui.critters.statistics import Statistics
from smarts.ui.critters.tracked_value import TrackedValue
from smarts.ui.critters.world_view import WorldView
from smarts.ui.session.document import FileVersion
from smarts.ui.session.rewind import TimelineStatus
from smarts.ui.session.tab import MainWindowBase, Menus, TableBuilders
from smarts.ui.session.workspace import Workspace
from smarts.ui.widgets.basic import create_rich_label, make_shrinkable
from smarts.ui.widgets.commands import Callback, create_action, create_button, create_menu_button
from smarts.ui.widgets.forms import FormSection
from smarts.ui.widgets.layout import create_card, create_column, create_panel, create_splitter
from smarts.ui.widgets.panels import HideWhenEmpty, PanelToggle
from smarts.ui.widgets.presentation_view import UpdateEquation
from smarts.ui.widgets.text_size import scale_with_text

REWARD_FIELDS = ("move_punishment", "turn_punishment", "bump_punishment", "eating_reward")
WORLD_FIELDS = ("width", "height", "critters", "plants", "rocks")
OPTIONAL_FEATURE_FIELDS = ("berries", "berry_reward", "day_length", "rest_punishment", "starvation")
COMPILING_VARIANT_MESSAGE = (
    "Compiling the engine for this kind of world…\n"
    "This takes a few seconds, and only the first time."
)


class CritterWorkspace(Workspace[World]):
    NOUN = "world"
    SECTIONS = (
        (
            FormSection("Reinforcements", REWARD_FIELDS),
            FormSection("Learning", ("learning_rate", "discount_rate", "exploitation_rate")),
            FormSection(
                "World", WORLD_FIELDS, "Changing these starts a new world, with new critters."
            ),
            FormSection(
                "A richer world",
                OPTIONAL_FEATURE_FIELDS,
                "Changing berries, or day length to or from 0, starts a new world.",
                is_advanced=True,
            ),
            FormSection(
                "Senses and brains",
                ("sight", "hidden_units"),
                "Changing hidden units, or sight to or from 1, starts a new world.",
                is_advanced=True,
            ),
            FormSection(
                "Evolution",
                ("generation_length", *EVOLUTION_FIELDS),
                "Try a generation length of 100. Changing it to or from 0 starts a new world.",
                is_advanced=True,
            ),
            FormSection("Choosing actions", ("choice", "epsilon", "half_age"), is_advanced=True),
        ),
    )
    HINT = "For a group's own rates, or other kinds of learner such as tables: World → Groups."
    NEW_SEED_TEXT = "&New world"
    COMPILE_NOTICE = COMPILING_VARIANT_MESSAGE
    view: WorldView
    snapshot: WorldSnapshot | None

    def __init__(self) -> None:
        view = WorldView()
        self.brush = WorldEditor(view)
        super().__init__(view, self.brush.tool_strip)
        self.brush.session = self.session
        self.inspector_windows: dict[int, Inspector] = {}
        self._watched_indices: frozenset[int] = frozenset({0})  # read by the worker
        self._precompiled_params: Params | None = (
            None  # the last for which compilation was requested
        )
        self._compiled_variants: set[tuple[engine.Loops, bool]] = set()  # used only by the worker
        self.selection = Selection(self)
        self.selection.index = 0  # so that the first Run shows learning
        self.selection.changed.connect(self.update_watched_critters)
        self.select_critter = self.selection.select_critter
        self._evaluation_cache = EvaluationCache(self.runner, lambda: view.is_stroking)
        # The baselines are not evaluated during a stroke, so they need a snapshot after it.
        view.stroke_finished.connect(self.runner.request_snapshot)
        self.references_action = create_action(
            self,
            "Reference &lines",
            self.update_watched_critters,
            tooltip="Plot how a random walker and a hand-written rule do in this world.",
            checkable=True,
        )
        self.statistics = Statistics(self.selection, self.references_action)
        self.plots = self.statistics.plots
        self.roster = self.statistics.critter_table
        self.document.replaced.connect(self.statistics.reset_history)

        self.revive_action = create_action(
            self,
            "Re&vive",
            lambda: self.session.edit_model(World.revive),
            "Shift+V",
            "Bring the dead back at full strength, with what they learned.",
        )
        self.window_action = create_action(
            self,
            "&Own window",
            self.open_window,
            "W",
            "Keep this critter open in a window of its own, to compare it with others.",
        )
        self.generation_action = create_action(
            self,
            "Next gener&ation",
            self.run_to_next_generation,
            "Shift+G",
            "Run until the next critters are born, at the chosen speed, and then pause.",
        )
        self.extra_run_actions = [self.generation_action]
        self.extra_restart_actions = [self.new_seed_action, self.revive_action]

    def on_attached(self, window: MainWindowBase) -> None:
        super().on_attached(window)
        self._set_evolution_visible(False)

    @classmethod
    def create_initial_model(cls) -> World:
        return World()

    def warm_up_engine(self) -> None:
        warm_up()

    def is_engine_cached(self) -> bool:
        return engine.get_loops(create_state(Params(), 0, None)).run.is_cached

    def create_body(self) -> QWidget:
        self.roster.item_selected.connect(self._on_critter_picked)
        self.roster.item_selected.connect(self.view.scroll_to_critter)
        self.roster.doubleClicked.connect(self.open_window)
        self.view.critter_clicked.connect(self._on_critter_picked)

        selection = self.selection
        more_actions = [
            self.window_action,
            None,
            *selection.live_critter_actions,
            *selection.any_critter_actions,
        ]
        buttons = (
            create_button(selection.manual_control_bar.toggle, "small"),
            create_menu_button("More", more_actions, "small"),
        )
        self.inspector = self._create_inspector(*buttons, footer=selection.manual_control_bar)
        selection.inspector = self.inspector
        self.hint = make_shrinkable(create_rich_label(HINT))
        self.hint.setProperty("role", "hint")
        list_widget = create_panel(create_column((self.roster, 1), self.hint))
        group_table = self.statistics.group_table
        list_card = create_card(
            create_column(
                (self.lesson_panel, 1), self.note, group_table, (list_widget, 1), margin=3
            )
        )
        self._update_list_width()
        scale_with_text(self.roster, self.lesson_panel)
        self.tools.toggle.toggled.connect(self._update_list_width)
        inspector = create_card(create_column(self.inspector))
        world = create_splitter(
            "world and list", (self.create_view_card(self.view.legend), 480), (list_card, 275)
        )
        left = create_splitter("world and plots", (world, 470), (self.plots, 190), vertical=True)
        body = create_splitter("critters", (left, 760), (inspector, 585))

        list_panel = PanelToggle(self, "List", list_widget)
        PanelToggle(self, "Plots", self.plots)
        self._inspector_panel = PanelToggle(self, "Inspector", inspector)
        self.lesson_panel.visibility_changed.connect(
            lambda is_visible: list_panel.set_applicable(not is_visible)
        )
        for action in (
            selection.manual_control_bar.toggle,
            self.inspector.report_card_action,
            self.inspector.what_if_action,
            self.inspector.genes_action,
        ):
            action.toggled.connect(self._show_inspector)
        HideWhenEmpty(list_card, self.lesson_panel, self.note, group_table, list_widget)
        return body

    def _set_evolution_visible(self, is_visible: bool) -> None:
        self.generation_action.setVisible(is_visible)
        for name in ("Generations", "Genes"):
            self.table_actions[name].setVisible(is_visible)
        character_count = 56 if is_visible else 36
        self.status.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * character_count))

    def _update_list_width(self) -> None:
        """Let the critter list shrink while the tools are shown, to fit a small screen."""
        min_width = self.fontMetrics().horizontalAdvance("10 Strength 5,000 Meals Bumps") + 32
        self.lesson_panel.setMinimumWidth(min_width)
        self.roster.setMinimumWidth(min_width // 2 if self.tools.toggle.isChecked() else min_width)
        # Propagate now, or the window could first grow to fit both the tools and the wider list.
        ancestor = self.roster.parentWidget()
        while ancestor:
            ancestor.updateGeometry()
            ancestor = ancestor.parentWidget()

    def _create_inspector(self, *buttons: QWidget, footer: QWidget | None = None) -> Inspector:
        def track_value(tracked_value: TrackedValue) -> None:
            if inspector.snapshot:
                self.selection.track_value(inspector.snapshot.index, tracked_value)

        inspector = Inspector(*buttons, footer=footer)
        inspector.track_requested.connect(track_value)
        inspector.requests_changed.connect(self.update_watched_critters)
        return inspector

    def get_table_builders(self) -> TableBuilders:
        return {
            "Curves": build_curve_table,
            "Weights": build_weight_table,
            "Generations": build_generation_table,
            "Genes": build_gene_table,
        }

    def get_exportable_widgets(self) -> Mapping[str, QWidget]:
        return {"World": self.view, "Inspector": self.inspector}

    def create_menus(self) -> Menus:
        menus = super().create_menus()
        selection = self.selection
        menus["&World"] += [
            self.revive_action,
            None,
            create_action(
                self, "&Groups…", self.change_groups, "Ctrl+G", "Compare kinds of learner."
            ),
            create_action(
                self,
                "Restart from this &map",
                self.restart_from_map,
                tooltip="Begin again with newborn critters, and everything where it is now.",
            ),
            create_action(
                self,
                "&Default world",
                lambda: self.open_document(World),
                tooltip="Begin again with the default parameters, no groups and no map.",
            ),
        ]
        menus["&View"].append(self.references_action)
        menus["&Critter"] = [
            create_action(self, "&Next critter", lambda: self.select_next(1), "N"),
            create_action(self, "&Previous critter", lambda: self.select_next(-1), "P"),
            self.window_action,
            None,
            self.inspector.report_card_action,
            self.inspector.what_if_action,
            self.inspector.genes_action,
            selection.manual_control_bar.toggle,
            *selection.live_critter_actions,
            None,
            *selection.any_critter_actions,
            selection.add_action,
        ]
        return menus

    def create_presentation_widgets(self) -> tuple[list[QWidget], list[QWidget]]:
        self.inspector.show_update_view()
        control_bar = self.selection.manual_control_bar
        tooltip = "Show the next critter (N). A click on any critter shows that one."
        next_action = create_action(
            self.presentation_view or self,
            "Next critter",
            lambda: self.select_next(1),
            tooltip=tooltip,
        )
        return [self.view.legend, self.view, control_bar], [
            create_button(control_bar.toggle),
            create_button(next_action),
            create_button(self.inspector.genes_action),
        ]

    def get_update_equation(self) -> UpdateEquation:
        return self.inspector.update_equation

    def take_snapshot(self, model: World) -> WorldSnapshot:
        return WorldSnapshot.from_world(model, self._watched_indices, self._evaluation_cache)

    def get_abandoned_curves(self, model: World) -> AbandonedRun:
        return AbandonedRun(model.group_curves, model.generations)

    def advance_model(self, model: World, steps: int) -> str | None:
        self._compile_variant(model)
        model.step(steps)
        return "Stopped, because no critter is alive." if model.is_over else None

    def run_to_next_generation(self) -> None:
        def advance_until_births(world: World, steps: int) -> str | None:
            remaining_steps = world.steps_to_next_generation or 0
            return self.advance_model(world, min(steps, remaining_steps)) or (
                None if steps < remaining_steps else ""
            )

        self.run_steps(math.inf, advance_until_births)

    def _compile_variant(self, model: World) -> None:
        """Compile the loop for the senses and approximators of `model`. Call in the worker."""
        loops = engine.get_loops(model.state)
        has_custom_learners = model.has_custom_learners
        if (loops, has_custom_learners) not in self._compiled_variants:
            self.runner.post_to_ui(partial(self.set_compiling, True))
            try:
                compile_loop(model.state, has_custom_learners)
                self._compiled_variants.add((loops, has_custom_learners))
            finally:
                self.runner.post_to_ui(partial(self.set_compiling, False))

    def open_object(
        self, loaded: Any, file: FileVersion | None, is_unsaved: bool, on_done: Callback
    ) -> None:
        """Open a saved world, or add a saved critter to the current one."""
        if isinstance(loaded, Brain):
            self.selection.add_brain(loaded)
        else:
            super().open_object(loaded, file, is_unsaved, on_done)

    def reset_view(self, params: Params) -> None:
        self.statistics.choose_plots(params)
        self.select_critter(0)
        self.inspector.show_update_view()

    def prepare_lesson_view(self, lesson: Lesson) -> None:
        self.statistics.choose_plots(lesson.scenario.params, lesson.plots)
        self.select_critter(lesson.select - 1 if lesson.select else None)
        super().prepare_lesson_view(lesson)
        self.hint.hide()
        self.inspector.show_update_view()  # lessons refer to this view

    def restart_from_map(self) -> None:
        def create_world() -> World:
            world = self.session.model
            return World(world.params, world.seed, Layout.from_state(world.state), world.note)

        self.session.replace_model(create_world, is_unsaved=True)

    def change_groups(self) -> None:
        if snapshot := self.snapshot:
            GroupsDialog(self, lambda: (self.snapshot or snapshot).params, self.set_params).open()

    # Selection.

    def _on_critter_picked(self, index: int) -> None:
        self.select_critter(index)
        self.hint.hide()
        self._show_inspector()

    def _show_inspector(self) -> None:
        if not self.presentation_view:
            self._inspector_panel.show_panel()

    def select_next(self, offset: int) -> None:
        """Select the critter `offset` positions from the current one, wrapping around."""
        count = len(self.snapshot.bodies) if self.snapshot else 0
        if count:
            current_index = self.selection.index
            index = (min(offset, 0) if current_index is None else current_index + offset) % count
            self._on_critter_picked(index)
            self.view.scroll_to_critter(index)

    def open_window(self) -> None:
        index = self.selection.index
        if index is None:
            return
        if index not in self.inspector_windows:
            window = self.inspector_windows[index] = self._create_inspector()
            window.setParent(self, Qt.WindowType.Window)
            window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            window.setWindowTitle(f"Critter {index + 1} – SMARTS")
            window.setObjectName("card")
            window.addActions([self.step_action, self.run_action, self.rewind_bar.back])
            window.addAction(create_action(window, "Close", window.close, "Ctrl+W Esc"))
            window.closed.connect(partial(self._on_window_closed, index))
            window.resize(self.inspector.size())
            offset = 24 * len(self.inspector_windows)  # beside the inspector, and staggered
            left = self.inspector.mapTo(self, QPoint()).x() - window.width() + 16 - offset
            window.move(self.mapToGlobal(QPoint(max(0, left), offset - 24)))
            window.show_snapshot(self.inspector.snapshot)
            self.update_watched_critters()
        self.inspector_windows[index].show()
        self.inspector_windows[index].activateWindow()

    def close_windows(self) -> None:
        for window in list(self.inspector_windows.values()):
            window.close()

    def _on_window_closed(self, index: int) -> None:
        self.inspector_windows.pop(index, None)
        self.update_watched_critters()

    def update_watched_critters(self) -> None:
        """Set the critters and evaluations that the worker includes in the next snapshots."""
        tracked_index = self.selection.tracked[0] if self.selection.tracked else None
        indices = (*self.inspector_windows, self.selection.index, tracked_index)
        self._watched_indices = frozenset(index for index in indices if index is not None)
        inspectors = [*self.inspector_windows.items(), (self.selection.index, self.inspector)]
        self._evaluation_cache.report_indices = {
            index for index, inspector in inspectors if inspector.report_card_action.isChecked()
        }
        self._evaluation_cache.what_if_queries = [
            (index, inspector.sensor_editor.situation)
            for index, inspector in inspectors
            if inspector.what_if_action.isChecked()
        ]
        self._evaluation_cache.needs_baselines = self.references_action.isChecked()
        self.runner.request_snapshot()

    # Display.

    def show_snapshot(self, snapshot: WorldSnapshot, timeline_status: TimelineStatus) -> None:
        critter_count = len(snapshot.bodies)
        requested_index = self.selection.index
        selected_index = requested_index if requested_index in range(critter_count) else None
        if selected_index != requested_index and self.runner.is_caught_up:
            self.select_critter(None)
        critter_snapshot = (
            None if selected_index is None else snapshot.critter_snapshots.get(selected_index)
        )
        if critter_snapshot or selected_index is None:
            self.inspector.show_snapshot(critter_snapshot, self.runner.is_dropping_frames)
        for index, window in list(self.inspector_windows.items()):
            if index >= critter_count:
                window.close()
            elif index in snapshot.critter_snapshots:
                window.show_snapshot(
                    snapshot.critter_snapshots[index], self.runner.is_dropping_frames
                )

        self.view.show_snapshot(snapshot, selected_index)
        self.brush.show_groups(snapshot.groups)
        present_count = critter_count - int(snapshot.bodies["removed"].sum())
        if bool(snapshot.generations) != self.generation_action.isVisible():
            self._set_evolution_visible(bool(snapshot.generations))
        counts = f"{snapshot.alive:,} of {present_count:,} alive"
        if snapshot.survivor_count != snapshot.alive:
            counts = f"{snapshot.survivor_count:,} of {present_count:,} survived the last"
        summary = _format_generation(snapshot) + counts
        self.show_status(summary, snapshot.diagnosis)
        self.revive_action.setEnabled(snapshot.alive < present_count)
        self.window_action.setEnabled(selected_index is not None)
        self.image_actions["Inspector"].setEnabled(selected_index is not None)
        self.selection.update_actions(snapshot, selected_index)
        # Skip this while painting: compiling for the first berry would delay the stroke.
        if (
            self.is_ready
            and snapshot.params is not self._precompiled_params
            and not self.view.is_paint_mode
        ):
            self._precompiled_params = snapshot.params
            self.runner.submit_job(lambda: self._compile_variant(self.session.model))
        if self.is_ready and not self.is_compiling:
            self.view.show_toast(
                ""
                if snapshot.alive or self.view.is_paint_mode
                else _describe_extinction(snapshot, present_count)
            )
        self.statistics.show_snapshot(
            snapshot, timeline_status, selected_index, self.runner.is_dropping_frames
        )


def _format_generation(snapshot: WorldSnapshot) -> str:
    """Format the generation numbers, which differ between groups with different lifespans."""
    numbers = dict.fromkeys(
        f"{generations.completed_count + 1:,}" for generations in snapshot.generations.values()
    )
    return f"generation {' and '.join(numbers)}  ·  " if numbers else ""


def _describe_extinction(snapshot: WorldSnapshot, present_count: int) -> str:
    if not present_count:
        return "This world has no critters. Add some with Edit, or in Change params."
    if not snapshot.is_over:
        birth_step = snapshot.steps + (snapshot.steps_to_next_generation or 0)
        return f"All the critters are dead.\nThe next generation is born at step {birth_step:,}."
    return (
        f"All the critters had died by step {snapshot.steps:,}.\n"
        "Revive brings them back with what they learned, and Restart begins again."
    )
