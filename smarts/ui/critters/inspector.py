"""The inspector: a critter's network, beside its last step or a hypothetical situation."""

import itertools

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QCloseEvent
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from smarts.custom_learners.adapter import PROBABILITY_SAMPLE_COUNT
from smarts.tasks.critters.observation import Situation
from smarts.tasks.critters.state import ACTION_NAMES
from smarts.ui.critters import inheritance_text, update_text
from smarts.ui.critters.genes import GenesView
from smarts.ui.critters.hidden_unit import HiddenUnitPanel
from smarts.ui.critters.layers import UNITS_PER_PAGE, LayersView
from smarts.ui.critters.network import NetworkView
from smarts.ui.critters.network_view_model import NetworkDiagram
from smarts.ui.critters.report_view import ReportView
from smarts.ui.critters.sensor_view import SensorEditor, SensorView
from smarts.ui.critters.snapshot import CritterSnapshot
from smarts.ui.critters.weight_grid import ScaleLegend
from smarts.ui.widgets import text_size
from smarts.ui.widgets.basic import (
    ALIGN_CENTER,
    ALIGN_TOP_LEFT,
    ElidedLabel,
    LayoutIsolator,
    create_label,
    create_rich_label,
)
from smarts.ui.widgets.commands import create_action, create_button
from smarts.ui.widgets.layout import (
    STRETCH,
    VerticalScrollArea,
    create_column,
    create_panel,
    create_row,
)
from smarts.ui.widgets.presentation_view import UpdateEquation
from smarts.ui.widgets.text_size import scale_with_text
from smarts.ui.widgets.update_equation import ProbabilityBars, format_paragraph

HINT = """<p>Press <b>Run</b>, and watch the critters go from blundering to foraging.</p>
<p><b>Click a critter</b>, in the world or in the list, to see its network learn.</p>"""


class Inspector(QStackedWidget):
    closed = Signal()
    track_requested = Signal(object)
    requests_changed = Signal()  # a report card or a custom learner's answer is needed

    def __init__(self, *buttons: QWidget, footer: QWidget | None = None) -> None:
        super().__init__()
        self.snapshot: CritterSnapshot | None = None
        self.selected_unit: int | None = None  # the hidden unit that was clicked
        self.welcome = create_rich_label(f"<h3>Look inside a critter</h3>{HINT}")
        self.welcome.setAlignment(ALIGN_CENTER)
        self.what_if_action = create_action(
            self,
            "What &if",
            self._on_what_if,
            tooltip="Ask what it would do among other cells.",
            checkable=True,
        )
        self.report_card_action = create_action(
            self,
            "Report &card",
            lambda: self._switch_view(self.report_card_action),
            tooltip="See what it has learned, and whether that is sensible.",
            checkable=True,
        )
        self.genes_action = create_action(
            self,
            "&Genes",
            lambda: self._switch_view(self.genes_action),
            tooltip="See how it was born, and its genes beside what it has learned since.",
            checkable=True,
        )
        self.genes_action.setVisible(False)

        self.title = create_label(role="heading")
        self.status_label = ElidedLabel()
        view_buttons = (
            create_button(action, "small")
            for action in (self.genes_action, self.report_card_action, self.what_if_action)
        )
        tools = create_row(*view_buttons, *buttons, spacing=3)
        header = create_row(self.title, (self.status_label, 1), tools)

        self.network = NetworkView("Network")
        self.layers = LayersView("Layers")
        for grid in (self.network, self.layers):
            grid.track_requested.connect(self.track_requested)
        self.layers.unit_clicked.connect(self._toggle_unit)
        self.layers.hide()
        self.legend = ScaleLegend(self.network, self.layers)
        grid_panel = create_panel(create_row(self.network, self.layers))
        grid_panel.setMinimumWidth(round(self.network.minimumWidth() * text_size.get_text_scale()))
        scale_with_text(grid_panel)
        body = create_row((grid_panel, 1), self._create_side_panel(), spacing=8)
        self.report_view = ReportView()
        self._network_page = create_panel(body)
        self.report_view.hide()
        self.genes_view = GenesView()
        self.genes_view.hide()
        self._redraw_schedule = itertools.cycle((True, False, False))
        pages = ((page, 1) for page in (self._network_page, self.report_view, self.genes_view))
        self.addWidget(self.welcome)
        self.addWidget(
            create_panel(create_column(header, *pages, footer or 0, margin=8, spacing=4))
        )

    def _create_side_panel(self) -> QWidget:
        self.sensor_view = SensorView(72)
        self.step_label = create_label(wrap=True)
        self.equation_label = create_rich_label()
        self.step_label.setAlignment(ALIGN_TOP_LEFT)
        sensor_column = create_column(
            self.sensor_view, create_label("before acting", "muted"), spacing=0
        )
        last_step = create_column(
            create_label("This step", "heading"),
            create_row(sensor_column, (LayoutIsolator(self.step_label), 1)),
            (LayoutIsolator(self.equation_label), 1),
        )
        self.sensor_editor = SensorEditor(126)
        self.answer_label = create_rich_label()
        self.sensor_editor.changed.connect(lambda: self.show_snapshot(self.snapshot))
        self.night_checkbox = QCheckBox("At night")
        self.night_checkbox.clicked.connect(self.sensor_editor.set_night)
        what_if = create_column(
            create_label("What if it felt this?", "heading"),
            create_label("Click a cell to change it.", "muted"),
            create_row(STRETCH, self.sensor_editor, STRETCH),
            self.night_checkbox,
            (LayoutIsolator(self.answer_label), 1),
            spacing=3,
        )
        self._mode_stack = QStackedWidget()
        for mode in (last_step, what_if):
            self._mode_stack.addWidget(create_panel(mode))
        self.probability_bars = ProbabilityBars(ACTION_NAMES)
        self.unit_panel = HiddenUnitPanel(
            create_action(self, "Close", lambda: self._toggle_unit(None))
        )
        parts = (
            self.unit_panel,
            (self._mode_stack, 1),
            self.probability_bars.titled_layout,
            4,
            self.legend,
        )
        side = self._scroll_area = VerticalScrollArea(create_column(*parts, spacing=3))
        side.setFixedWidth(
            self.fontMetrics().horizontalAdvance("= 0.05 × (192.512 − 193.534)") + 34
        )
        scale_with_text(side, self.legend)
        return side

    def _reserve_equation_height(self, snapshot: CritterSnapshot) -> None:
        """Reserve height for this learner's longest equation, so that the layout is stable."""
        group = snapshot.group
        spec = snapshot.group.observation_spec
        line_count = 12
        if group.update != "q-learning":
            line_count += 1
        if group.hidden_units:
            line_count += 8
        if spec.is_table:
            line_count += 4 + spec.has_berries + spec.has_sight + spec.has_time
        line_count += 4 * spec.has_sight + 2 * spec.has_time
        self._mode_stack.setMinimumHeight(96 + line_count * self.fontMetrics().lineSpacing())

    def _toggle_unit(self, unit: int | None) -> None:
        """Select `unit`, or deselect it if it is already selected."""
        self.selected_unit = None if unit == self.selected_unit else unit
        if unit is not None:
            self.layers.page = unit // UNITS_PER_PAGE
            self._scroll_area.verticalScrollBar().setValue(0)  # scroll to `unit_panel`
        self.show_snapshot(self.snapshot)

    @property
    def update_equation(self) -> UpdateEquation:
        """The last update or birth, formatted for presentation mode, which has no diagram."""
        snapshot = self.snapshot
        if not snapshot:
            return UpdateEquation(
                "Click a critter", format_paragraph(footer="Its updates are worked out here.")
            )
        if self.genes_action.isChecked() or (snapshot.birth and not snapshot.last_step):
            gene = self.genes_view.get_displayed_gene(snapshot)
            history = inheritance_text.format_parents(snapshot)
            history += inheritance_text.format_gene_history(snapshot, gene)
            return UpdateEquation(f"{snapshot.name}: its birth", history)
        equation = update_text.format_last_update(snapshot, self.layers.unit, has_diagram=False)
        state = "" if snapshot.record.alive else f" ({self.status_label.text()})"
        return UpdateEquation(
            snapshot.name + state,
            format_paragraph(update_text.describe_last_step(snapshot)) + equation,
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

    def show_update_view(self) -> None:
        """Leave What if, Report card or Genes, and show the last step."""
        for action in self.what_if_action, self.report_card_action, self.genes_action:
            if action.isChecked():
                action.trigger()

    def _switch_view(self, chosen_action: QAction) -> None:
        """Uncheck every view action except `chosen_action`, and show the matching page."""
        for action in self.what_if_action, self.report_card_action, self.genes_action:
            action.setChecked(action is chosen_action and action.isChecked())
        pages = {
            self.report_view: self.report_card_action.isChecked(),
            self.genes_view: self.genes_action.isChecked(),
            self._network_page: not (
                self.report_card_action.isChecked() or self.genes_action.isChecked()
            ),
        }
        # Hide before showing: two visible pages would enlarge the window.
        for page in sorted(pages, key=pages.__getitem__):
            page.setVisible(pages[page])
        self._mode_stack.setCurrentIndex(self.what_if_action.isChecked())
        self.requests_changed.emit()
        self.show_snapshot(self.snapshot)

    def _on_what_if(self) -> None:
        if self.snapshot:
            self.sensor_editor.show_situation(self.snapshot.group, self.snapshot.situation)
        self._switch_view(self.what_if_action)

    def show_snapshot(
        self, snapshot: CritterSnapshot | None, is_dropping_frames: bool = False
    ) -> None:
        self.snapshot = snapshot
        self.setCurrentIndex(snapshot is not None)
        if snapshot is None:
            return
        if self.genes_action.isChecked() and not snapshot.group.evolves:
            self.genes_action.trigger()
        self.genes_action.setVisible(snapshot.group.evolves)
        record = snapshot.record
        self.title.setText(snapshot.name)
        dead_state = "removed" if record.removed else "dead"
        state = f"strength {record.strength:,.0f}" if record.alive else dead_state
        warnings = "diverged · " if record.diverged else ""
        if snapshot.is_learner_unavailable:
            warnings += "no answer · "
        self.status_label.setText(f"{warnings}{state} · age {record.age:,}")
        if report_content := self.report_view.widget():
            report_content.setVisible(not snapshot.is_learner_unavailable)
        if snapshot.report:
            self.report_view.show_report(snapshot.group, snapshot.report)
        if self.report_card_action.isChecked():
            return
        if self.genes_action.isChecked():
            # Drawing every frame would slow the run.
            if next(self._redraw_schedule) or not is_dropping_frames:
                self.genes_view.show_snapshot(snapshot)
            return
        self._reserve_equation_height(snapshot)
        self._show_unit(snapshot)
        if self.what_if_action.isChecked():
            self._show_answer(snapshot)
        else:
            self._show_last_step(snapshot)

    def _show_unit(self, snapshot: CritterSnapshot) -> None:
        units = range(snapshot.group.shape.hidden_unit_count)
        if self.selected_unit not in units:
            self.selected_unit = None
        if self.layers.page * UNITS_PER_PAGE not in units:
            self.layers.page = 0
        self.layers.unit = self.selected_unit
        self.unit_panel.setVisible(self.selected_unit is not None)
        if self.selected_unit is not None:
            self.unit_panel.show_unit(snapshot.brain, self.selected_unit)

    def _show_diagram(self, snapshot: CritterSnapshot, diagram: NetworkDiagram) -> None:
        grids = self.network, self.layers
        active_grid, inactive_grid = reversed(grids) if snapshot.group.hidden_units else grids
        active_grid.caption = snapshot.group.name if snapshot.has_other_groups else ""
        active_grid.show_diagram(diagram)
        if active_grid.isHidden():
            inactive_grid.hide()
            active_grid.show()
            self.legend.update()

    def _show_last_step(self, snapshot: CritterSnapshot) -> None:
        diagram = NetworkDiagram(snapshot.brain)
        if step := snapshot.last_step:
            sensed = Situation(step.textures, step.seen, step.night)
            hidden = step.backward.hidden if step.backward else None
            target = None if step.learner else step.target
            is_updated = not step.learner and step.change != 0
            diagram = NetworkDiagram(
                snapshot.brain,
                sensed,
                step.inputs,
                step.outputs,
                hidden,
                step.action,
                target,
                is_updated,
            )
        self._show_diagram(snapshot, diagram)
        if step and step.backward and self.selected_unit is None:
            visible_units = self.layers.pages[self.layers.page]
            self.layers.unit = update_text.find_most_influential_unit(step.backward, visible_units)
        self.sensor_view.show_situation(snapshot.group, diagram.situation or snapshot.situation)
        self.step_label.setText(update_text.describe_last_step(snapshot))
        equation = update_text.format_last_update(snapshot, self.layers.unit)
        self.equation_label.setText(equation or inheritance_text.format_birth_summary(snapshot))
        self.probability_bars.show_step(step)

    def _show_answer(self, snapshot: CritterSnapshot) -> None:
        editor = self.sensor_editor
        editor.show_situation(snapshot.group, editor.situation)
        self.night_checkbox.setVisible(snapshot.group.observation_spec.has_time)
        self.night_checkbox.setChecked(editor.situation.night)
        result = snapshot.query_situation(editor.situation)
        if not result:
            if snapshot.is_learner_unavailable:
                self._show_diagram(snapshot, NetworkDiagram(snapshot.brain))
                self.answer_label.setText("Its learner gives no answer now.")
                self.probability_bars.show_probabilities((), None)
            else:
                self.requests_changed.emit()
            return
        brain, answer = result
        diagram = NetworkDiagram(
            brain, editor.situation, answer.inputs, answer.outputs, answer.hidden
        )
        self._show_diagram(snapshot, diagram)
        self.answer_label.setText(update_text.format_what_if_answer(answer))
        has_choose_method = hasattr(snapshot.group.learner, "choose")
        self.probability_bars.policy_label.setText(
            f"In {PROBABILITY_SAMPLE_COUNT} calls of choose()"
            if has_choose_method
            else "At its present age"
        )
        self.probability_bars.show_probabilities(answer.probabilities.tolist(), None)
