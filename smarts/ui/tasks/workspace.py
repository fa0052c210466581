"""The Tasks workspace: a task's picture, the last update and the plots."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import cycle, islice

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from smarts.errors import format_count
from smarts.tasks.generic.environment import get_loop_key
from smarts.tasks.generic.params import TaskParams
from smarts.tasks.registry import TASKS
from smarts.tasks.runner.reports import build_curve_table
from smarts.tasks.runner.scenario import TaskScenario, list_plot_titles
from smarts.tasks.runner.task import Task, TaskCurves
from smarts.ui.plots.plot_row import PlotRow
from smarts.ui.session.rewind import TimelineStatus
from smarts.ui.session.tab import Menus, TableBuilders
from smarts.ui.session.workspace import Workspace
from smarts.ui.tasks.charts import CHARTS, TaskChartSources
from smarts.ui.tasks.snapshot import TaskSnapshot, take_task_snapshot
from smarts.ui.tasks.update_panel import TaskUpdatePanel
from smarts.ui.tasks.view import TaskView
from smarts.ui.widgets.basic import (
    ElidedLabel,
    create_label,
    create_rich_label,
    make_shrinkable,
)
from smarts.ui.widgets.commands import create_action, create_menu_button, fill_menu
from smarts.ui.widgets.forms import FormSection
from smarts.ui.widgets.layout import create_column, create_panel, create_row, create_splitter
from smarts.ui.widgets.legend import format_legend
from smarts.ui.widgets.number_format import format_rounded
from smarts.ui.widgets.panels import HideWhenEmpty, PanelToggle
from smarts.ui.widgets.presentation_view import UpdateEquation

CHOOSING_FIELDS = ("choice", "epsilon", "exploitation_rate", "half_age")
EPISODE_FIELDS = ("update", "discount_rate", "episode_limit")


def _step_with_forced_action(action: int, task: Task) -> None:
    if action < len(task.action_names) and task.on_offer[task.observation, action]:
        task.drive(action)
        task.step()


class TaskWorkspace(Workspace[Task]):
    NOUN = "task"
    view: TaskView
    snapshot: TaskSnapshot | None

    def __init__(self) -> None:
        super().__init__(TaskView())
        self.view.action_selected.connect(self.force_action)
        self.document.replaced.connect(self.view.zoom_to_fit)
        self.extra_restart_actions = [self.new_seed_action]
        self.update_panel = TaskUpdatePanel()
        self._title = create_label(role="heading")
        self._description = ElidedLabel()
        self._legend = make_shrinkable(create_rich_label())
        self._task_actions: list[QAction | QMenu | None] = [
            create_action(self, task.title, partial(self.open_document, partial(Task, name)))
            for name, task in TASKS.items()
        ]
        tooltip = "Each point of a rate is a mean since the one before."
        self.plots = PlotRow(CHARTS, TaskScenario.PLOTS, tooltip)

    @classmethod
    def create_initial_model(cls) -> Task:
        return Task()

    def get_form_sections(self, params: TaskParams) -> Sequence[Sequence[FormSection]]:
        task_fields = [name for name in params.get_fields() if name not in TaskParams.get_fields()]
        learning_fields = ["step_size", "learning_rate", "initial_value"]
        if params.HAS_EPISODES:
            learning_fields += EPISODE_FIELDS
        sections = []
        for title, names in {
            "Task": task_fields,
            "Learning": learning_fields,
            "Choosing": CHOOSING_FIELDS,
        }.items():
            restart_titles = [
                params.get_fields()[name].title
                for name in names
                if name in (*params.RESTART_FIELDS, "initial_value")
            ]
            note = f"Changing {' or '.join(restart_titles)} starts again." if restart_titles else ""
            sections.append(FormSection(title, names, note))
        return [[section for section in sections if section.names]]

    def create_body(self) -> QWidget:
        menu_button = create_menu_button("Choose a task", self._task_actions, "small")
        header = create_row(menu_button, 4, self._title, 4, (self._description, 1), margin=2)
        view_card = self.create_view_card(header, self.note, create_row(self._legend, margin=3))
        lesson_card = self.create_lesson_card()
        side_panel = create_panel(create_column((self.update_panel, 1), (lesson_card, 1)))
        PanelToggle(self, "This step", self.update_panel)
        PanelToggle(self, "Plots", self.plots)
        HideWhenEmpty(side_panel, self.update_panel, lesson_card)
        upper_panel = create_splitter("task and step", (view_card, 830), (side_panel, 515))
        return create_splitter(
            "task and plots", (upper_panel, 470), (self.plots, 190), vertical=True
        )

    def create_menus(self) -> Menus:
        menus = super().create_menus()
        menus["&Task"] += [None, fill_menu(QMenu("Choose a t&ask", self), self._task_actions)]
        return menus

    def get_table_builders(self) -> TableBuilders:
        return {"Curves": build_curve_table}

    def get_exportable_widgets(self) -> Mapping[str, QWidget]:
        return {"Task": self.view, "This step": self.update_panel}

    def create_presentation_widgets(self) -> tuple[list[QWidget], list[QWidget]]:
        return [self._legend, self.view], []

    def get_update_equation(self) -> UpdateEquation:
        return UpdateEquation("This step", self.update_panel.update_label.text())

    def get_abandoned_curves(self, model: Task) -> TaskCurves:
        return model.curves

    def take_snapshot(self, model: Task) -> TaskSnapshot:
        return take_task_snapshot(model)

    def force_action(self, action: int) -> None:
        if self.is_ready:
            self.runner.pause_run()
            self.session.edit_model(partial(_step_with_forced_action, action))

    def show_snapshot(self, snapshot: TaskSnapshot, timeline_status: TimelineStatus) -> None:
        self.view.show_snapshot(snapshot)
        drawing = self.view.create_drawing()
        self._title.setText(snapshot.definition.title)
        self._description.setText(snapshot.definition.description)
        self._legend.setText(format_legend(drawing.list_legend_entries(), drawing.HINT))
        self.update_panel.show_snapshot(snapshot)
        if snapshot.params.HAS_EPISODES:
            self.show_status(format_count(snapshot.episodes, "episode"))
        else:
            total_reward = snapshot.curves.by_step["reward"][-1]
            self.show_status(f"total reward {format_rounded(total_reward, 1)}")
        loop_key = get_loop_key(snapshot.definition, snapshot.params)
        self.compile_loop_once(loop_key, lambda task: task.step(0))
        self._select_applicable_charts(list(list_plot_titles(snapshot.definition)))
        sources = TaskChartSources(snapshot, timeline_status.abandoned)
        self.plots.show_throttled(sources, self.runner.is_dropping_frames)

    def _select_applicable_charts(self, names: Sequence[str]) -> None:
        self.plots.set_hidden_charts([name for name in CHARTS if name not in names])
        if not set(self.plots.chart_names) <= set(names):
            for plot_index, name in enumerate(islice(cycle(names), len(self.plots.plots))):
                self.plots.select_chart(plot_index, name)
