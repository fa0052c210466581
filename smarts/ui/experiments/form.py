"""The form that defines an experiment."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from smarts.errors import InputError, format_count
from smarts.experiments.experiment import (
    LENGTHS,
    MAX_VARIED_PARAMETERS,
    REPEATS,
    Experiment,
    is_optional,
    list_variables,
)
from smarts.experiments.metrics import get_metric_sets
from smarts.experiments.sweep import resolve_scenario
from smarts.experiments.value_ranges import parse_values
from smarts.params.fields import Choice, Field, Flag, Number
from smarts.params.learner_class_field import LEARNER_FIELD, LearnerClass
from smarts.params.limits import SEED
from smarts.simulation.scenario import Scenario
from smarts.ui.widgets.basic import ComboBox, ElidedLabel, create_label, set_accessibility
from smarts.ui.widgets.commands import create_action, create_button
from smarts.ui.widgets.forms import FieldEditor, read_all_values
from smarts.ui.widgets.layout import STRETCH, create_column, create_panel, create_row

SPACINGS = {"List": "", "Range": "linear", "Log range": "log"}
SUGGESTED_VALUES = {
    "learning_rate": "0.01, 0.05, 0.1, 0.25",
    "discount_rate": "0.5, 0.7, 0.9, 0.99",
    "exploitation_rate": "0.0001, 0.0003, 0.001, 0.01",
    "epsilon": "0, 0.01, 0.1",
    "planning_steps": "0, 5, 50",
    "exploration_bonus": "0, 0.001",
    "episode_limit": "none, 100, 1000",
    "bump_reward": "step_reward, -1",
    "hidden_units": "0, 4, 16",
    "sight": "1, 2, 4",
    "berries": "0, 20, 60",
    "day_length": "0, 10, 1000",
    "generation_length": "50, 100, 200",
    "tournament": "1, 3, 10",
    "mutation_rate": "0, 0.01, 0.05, 0.25",
    "mutation_size": "1, 10, 100",
}
type CaptionedWidgets = tuple[list[QWidget], list[QWidget]]  # alternative captions, and editors


class VariableEditor(QWidget):
    """An editor for one varied parameter and its values."""

    changed = Signal()

    def __init__(self, on_remove: Callable[[VariableEditor], object]) -> None:
        super().__init__()
        self._fields: dict[str, Field] = {}
        self._scenario: Any = None
        self.parameter_box = set_accessibility(ComboBox(), "Parameter", "The parameter to vary.")
        self.parameter_box.setSizeAdjustPolicy(
            ComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.spacing_box = set_accessibility(
            ComboBox(), "Spacing", "List the values, or space them over a range."
        )
        self.spacing_box.addItems(list(SPACINGS))
        self.values_edit = set_accessibility(
            QLineEdit(), "Values", "Separate them with commas or semicolons."
        )
        self.range_edits = [
            set_accessibility(QLineEdit(), name) for name in ("From", "To", "How many")
        ]
        first_edit, last_edit, count_edit = self.range_edits
        count_edit.setText("5")
        self._range = create_panel(
            create_row(
                (first_edit, 3),
                create_label("to"),
                (last_edit, 3),
                create_label("in"),
                (count_edit, 2),
                spacing=4,
            )
        )
        self.preview = ElidedLabel()
        remove_button = create_button(
            create_action(self, "Do not vary this", lambda: on_remove(self)), "flat", "×"
        )
        top = create_row((self.parameter_box, 1), self.spacing_box, remove_button, spacing=3)
        self.setLayout(create_column(top, self.values_edit, self._range, self.preview, spacing=3))

        self.parameter_box.currentIndexChanged.connect(self._suggest_values)
        self.spacing_box.currentIndexChanged.connect(self._on_change)
        for edit in (self.values_edit, *self.range_edits):
            edit.textChanged.connect(self._on_change)

    @property
    def parameter(self) -> str:
        return str(self.parameter_box.currentData())

    @property
    def text(self) -> str:
        """The values, in the syntax of the command line."""
        spacing = SPACINGS[self.spacing_box.currentText()]
        return (
            ":".join([*(edit.text() for edit in self.range_edits), spacing])
            if spacing
            else self.values_edit.text()
        )

    def set_scenario(self, scenario: Scenario[Any], requested_parameter: str) -> None:
        """List the parameters of `scenario`, keeping the values if the parameter remains."""
        self._scenario = scenario
        fields = list_variables(scenario)
        previous_parameter = self.parameter
        if not scenario.params.learner_classes:  # the learner would have only one value
            fields = {
                name: field
                for name, field in fields.items()
                if field is not LEARNER_FIELD or name == requested_parameter
            }
        self._fields = fields
        self.parameter_box.blockSignals(True)
        self.parameter_box.clear()
        for name, field in fields.items():
            group_name = name.rpartition(".")[0]
            self.parameter_box.addItem(
                f"{group_name}: {field.title}" if group_name else field.title, name
            )
        if requested_parameter not in fields:
            requested_parameter = _suggest_parameter(scenario, fields)
        self.parameter_box.setCurrentIndex(self.parameter_box.findData(requested_parameter))
        self.parameter_box.blockSignals(False)
        if self.parameter != previous_parameter:
            self._suggest_values()

    def show_values(self, values: tuple[Any, ...]) -> None:
        self.spacing_box.setCurrentIndex(0)
        self.values_edit.setText(
            ", ".join(map(self._fields[self.parameter].describe_value, values))
        )

    def _suggest_values(self) -> None:
        field = self._fields[self.parameter]
        base_name = self.parameter.rpartition(".")[2]
        self.spacing_box.setEnabled(isinstance(field, Number))
        self.spacing_box.setCurrentIndex(0)
        if isinstance(field, Choice | Flag):
            self.values_edit.setText(
                ", ".join(field.options if isinstance(field, Choice) else ("false", "true"))
            )
        elif field is LEARNER_FIELD:
            learner_classes = None, *self._scenario.params.learner_classes
            self.values_edit.setText(", ".join(map(field.describe_value, learner_classes)))
        else:
            current_value = getattr(self._scenario.params, base_name, 5)
            self.values_edit.setText(
                SUGGESTED_VALUES.get(base_name) or field.describe_value(current_value)
            )
        values = self.values_edit.text().removeprefix(f"{field.unset_text}, ").split(", ")
        self.range_edits[0].setText(values[0])
        self.range_edits[1].setText(values[-1])
        self._on_change()

    def _on_change(self) -> None:
        field = self._fields[self.parameter]
        is_list = not self.spacing_box.currentIndex()
        self.values_edit.setVisible(is_list)
        self._range.setVisible(not is_list)
        try:
            values = parse_values(field, self.text, is_optional(self._scenario, self.parameter))
            values_text = " · ".join(map(field.describe_value, values))
            self.preview.setText(f"{format_count(len(values), 'value')}: {values_text}")
        except InputError as error:
            self.preview.setText(str(error))
        self.changed.emit()


def _is_inactive(scenario: Scenario[Any], name: str) -> bool:
    """Return False for a group's parameter, which `scenario.params` does not declare."""
    params = scenario.params
    return name in params.get_fields() and bool(
        params.explain_inactive(name, scenario.map_contents)
    )


def _suggest_parameter(scenario: Scenario[Any], names: Iterable[str]) -> str:
    """Return the first of `names` that has an effect, preferring the order of SUGGESTED_VALUES."""
    ranks = {name: rank for rank, name in enumerate(SUGGESTED_VALUES)}
    return min(
        names,
        key=lambda name: (
            _is_inactive(scenario, name),
            ranks.get(name.rpartition(".")[2], len(ranks)),
        ),
    )


def _add_caption(editor: FieldEditor) -> CaptionedWidgets:
    return [create_label(editor.field.label, "muted")], [editor.widget]


class RunLengthEditor:
    """An editor for the run length. With several units, a combo box replaces its caption."""

    def __init__(self) -> None:
        self._caption = create_label(LENGTHS["step"].label, "muted")
        self._unit_box = set_accessibility(
            ComboBox(), "Length in", "Run for so many steps, or episodes."
        )
        self._editors = {unit: FieldEditor(field) for unit, field in LENGTHS.items()}
        for unit, field in LENGTHS.items():
            self._unit_box.addItem(field.label, unit)
        self._unit_box.currentIndexChanged.connect(self._show_editor)
        self._unit_box.hide()
        self._editors["episode"].widget.hide()
        default_metric_set = get_metric_sets(resolve_scenario(None))["step"]
        self._editors["step"].set_value(default_metric_set.default_length)

    @property
    def widgets(self) -> CaptionedWidgets:
        return [self._caption, self._unit_box], [editor.widget for editor in self._editors.values()]

    def set_scenario(self, scenario: Scenario[Any]) -> None:
        metric_sets = get_metric_sets(scenario)
        for unit, metric_set in metric_sets.items():
            self._editors[unit].set_value(metric_set.default_length)
        self._unit_box.setCurrentIndex(0)
        self._unit_box.setVisible(len(metric_sets) > 1)
        self._caption.setVisible(len(metric_sets) == 1)

    def set_length(self, unit: str, length: int) -> None:
        self._unit_box.setCurrentIndex(self._unit_box.findData(unit))
        self._editors[unit].set_value(length)

    @property
    def active_editors(self) -> dict[str, FieldEditor]:
        """The visible editor, keyed by its keyword argument of `Experiment`."""
        unit = self._unit_box.currentData()
        return {f"{unit}s": self._editors[unit]}

    def _show_editor(self) -> None:
        for unit, editor in self._editors.items():
            editor.widget.setVisible(unit == self._unit_box.currentData())


class ExperimentForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._scenario: Any = None
        self.learner_classes: list[LearnerClass] = []  # loaded by the user in this workspace
        self.variables: list[VariableEditor] = []
        self._rows = create_column(spacing=8)
        self._add_action = create_action(
            self, "Vary another", self.add_variable, tooltip="Two give a heat map."
        )
        self._add_action.setEnabled(False)  # until there is a scenario
        self.repeats = FieldEditor(REPEATS)
        self._seed = FieldEditor(SEED)
        self._length = RunLengthEditor()
        self.repeats.set_value(10)
        self._seed.set_value(1)
        grid = QGridLayout()
        columns = _add_caption(self.repeats), self._length.widgets, _add_caption(self._seed)
        for column_index, rows in enumerate(columns):
            for row_index, widgets in enumerate(rows):
                for widget in widgets:  # only one is visible at a time
                    grid.addWidget(widget, row_index, column_index)
        grid.setVerticalSpacing(2)
        self.setLayout(
            create_column(
                create_label("Vary", "heading"),
                self._rows,
                create_row(create_button(self._add_action, "small"), STRETCH),
                4,
                grid,
            )
        )

    def set_scenario(self, scenario: Scenario[Any]) -> None:
        is_first = self._scenario is None
        has_new_type = is_first or type(scenario.params) is not type(self._scenario.params)
        self._scenario = scenario
        if has_new_type:
            self._length.set_scenario(scenario)
        for variable in self.variables:
            is_replaced = has_new_type and _is_inactive(scenario, variable.parameter)
            variable.set_scenario(scenario, "" if is_replaced else variable.parameter)
        if is_first:
            self.add_variable()

    @property
    def scenario(self) -> Any:
        return self._scenario

    def add_variable(self, name: str = "") -> VariableEditor:
        used_names = [variable.parameter for variable in self.variables]
        unused_names = [key for key in list_variables(self._scenario) if key not in used_names]
        variable = VariableEditor(self._remove_variable)
        self.variables.append(variable)
        self._rows.addWidget(variable)
        variable.set_scenario(
            self._scenario, name or _suggest_parameter(self._scenario, unused_names)
        )
        self._add_action.setEnabled(len(self.variables) < MAX_VARIED_PARAMETERS)
        return variable

    def _remove_variable(self, variable: VariableEditor) -> None:
        self.variables.remove(variable)
        variable.hide()
        variable.deleteLater()
        self._add_action.setEnabled(True)

    def show_experiment(self, experiment: Experiment) -> None:
        self._scenario = experiment.scenario
        for variable in list(self.variables):
            self._remove_variable(variable)
        for name, values in experiment.vary.items():
            self.add_variable(name).show_values(values)
        self._length.set_scenario(experiment.scenario)
        self._length.set_length(experiment.unit, experiment.length)
        self.repeats.set_value(experiment.repeats)
        self._seed.set_value(experiment.seed)

    def create_experiment_factory(self) -> Callable[[], Experiment]:
        """Return a factory to call in the worker thread, since validating a large sweep is slow."""
        if self._scenario is None:
            raise InputError("The world to start from is not ready yet. Try again in a moment.")
        vary = {variable.parameter: variable.text for variable in self.variables}
        if len(vary) < len(self.variables):
            raise InputError("The same parameter is varied twice.")
        editors = {"repeats": self.repeats, **self._length.active_editors, "seed": self._seed}
        scenario = self._scenario
        arguments = read_all_values(editors)
        return lambda: Experiment(scenario, vary, **arguments, learners=self.learner_classes)
