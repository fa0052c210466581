"""The Groups dialog, with one column of parameters per group."""

import dataclasses
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from smarts.errors import InputError
from smarts.params.conditions import Context
from smarts.params.fields import Choice, Number
from smarts.params.learner_class_field import LEARNER_FIELD
from smarts.params.settings import describe_requirement
from smarts.tasks.critters.params import (
    COLOURS,
    EVOLUTION_FIELDS,
    IMPLICIT_SENSE_FIELDS,
    MARKERS,
    MAX_GROUPS,
    Group,
    Params,
)
from smarts.ui.widgets.basic import create_label, make_shrinkable, set_accessibility
from smarts.ui.widgets.commands import create_action, create_button
from smarts.ui.widgets.forms import (
    FieldEditor,
    FormDialog,
    link_exploration_to_evolution,
    read_all_values,
    read_valid_values,
)
from smarts.ui.widgets.layout import STRETCH, create_column, create_panel, create_row, fit_to_screen

# Every other field can inherit its value from the world's parameters.
IDENTITY_FIELDS = ("name", "count", "colour", "marker")
LEADING_FIELDS = (*IDENTITY_FIELDS, "memory", "hidden_units", "sensors", "sight")
VISIBLE_FIELDS = {
    name: Group.get_fields()[name]
    for name in (*LEADING_FIELDS, *Group.get_fields())
    if name not in IMPLICIT_SENSE_FIELDS and name != "learner"
}
# These fields inherit the world's value if they are left empty.
OPTIONAL_FIELDS = [name for name, field in VISIBLE_FIELDS.items() if type(field) is Number]
OPTIONAL_FIELDS += ["sight", "hidden_units", "generation_length", "tournament"]
# Hidden until the user expands them, unless a group evolves.
COLLAPSED_FIELDS = ("generation_length", *EVOLUTION_FIELDS)
HEADING_ROW = "heading"  # the row above COLLAPSED_FIELDS
INTRODUCTION = (
    "Groups share one world, and the plots compare them. An empty field follows Change params. "
    "A new world starts if you add or remove a group, change a count, a memory, the sensors or "
    "the hidden units, change a sight to or from 1, or turn evolution on or off."
)


class GroupsDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        get_params: Callable[[], Params],
        apply_params: Callable[[Params], object],
    ) -> None:
        super().__init__(parent, "Groups")
        self._get_params = get_params
        self._apply_params = apply_params
        self.columns: list[dict[str, FieldEditor]] = []
        self._groups: list[Group] = []  # the original values, including fields with no editor
        self._remove_buttons: list[QWidget] = []
        self._headings: list[QWidget] = []  # repeat the names, as the first row may scroll away
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(4)
        self._fields = dict(VISIBLE_FIELDS)
        learner_classes = get_params().learner_classes
        self._learner_classes = {
            learner_class.__name__: learner_class for learner_class in learner_classes
        }
        if learner_classes:  # the learner row follows IDENTITY_FIELDS
            names = {"": "Built in"} | {name: name for name in self._learner_classes}
            choice = Choice(LEARNER_FIELD.label, LEARNER_FIELD.help, names)
            self._fields = (
                {name: VISIBLE_FIELDS[name] for name in IDENTITY_FIELDS}
                | {"learner": choice}
                | VISIBLE_FIELDS
            )
        self._row_names = list(self._fields)
        self._row_names.insert(self._row_names.index(COLLAPSED_FIELDS[0]), HEADING_ROW)
        titles: dict[str, QWidget] = {
            name: set_accessibility(create_label(field.title), field.title, field.help)
            for name, field in self._fields.items()
        }
        self._add_column_widgets(titles | {HEADING_ROW: create_label("Evolution", "heading")}, 0)
        self._add_action = create_action(self, "&Add group", self.add_group)
        tooltip = "Show the rows that let a group evolve, from one generation to the next."
        self._expand_action = create_action(
            self, "&Evolution", self._show_evolution, tooltip=tooltip
        )
        self._expand_action.setVisible(not get_params().evolves)
        area = self._scroll_area = QScrollArea(widgetResizable=True)
        area.setWidget(create_panel(create_column(create_row(self._grid, STRETCH), STRETCH)))
        footer = create_row(
            create_button(self._add_action),
            create_button(self._expand_action),
            STRETCH,
            self.buttons,
        )
        introduction = create_label(INTRODUCTION, "muted", wrap=True)
        self.setLayout(
            create_column(
                introduction, (area, 1), self.notice_label, self.error_label, footer, margin=10
            )
        )

        params = get_params()
        for group, resolved_group in zip(
            params.groups or [Group()], params.all_groups, strict=True
        ):
            self._add_column(group, resolved_group)
        self._fit_to_contents()

    def _fit_to_contents(self) -> None:
        preferred_size = self._grid.sizeHint() + QSize(70, 150)
        fit_to_screen(self, preferred_size.expandedTo(QSize(700, 0)))

    def _show_evolution(self) -> None:
        self._expand_action.setVisible(False)
        self._arrange_columns()
        self._fit_to_contents()
        self.columns[-1]["generation_length"].widget.setFocus()
        self.show_notice("Give a group a generation length, such as 100, and it evolves.")
        QTimer.singleShot(
            0, self, lambda: self._scroll_area.ensureWidgetVisible(self._remove_buttons[0])
        )

    def _add_column(self, group: Group, resolved_group: Group) -> None:
        """Add editors for `group`. `resolved_group` has its inherited (None) values filled in."""
        editors: dict[str, FieldEditor] = {}
        width = self.fontMetrics().horizontalAdvance("Coin flip, falling ε") + 44
        for name, field in self._fields.items():
            is_optional = name in OPTIONAL_FIELDS
            placeholder = (
                field.format_value(getattr(self._get_params(), name)) if is_optional else None
            )
            editor = editors[name] = FieldEditor(field, placeholder)
            editor.set_value((group if is_optional else resolved_group).as_dict().get(name))
            editor.widget.setFixedWidth(width)
        for editor in editors.values():
            editor.changed.connect(lambda: self._disable_unused_fields(editors))
        self._disable_unused_fields(editors)
        link_exploration_to_evolution(editors, self.show_notice)
        heading = make_shrinkable(create_label(editors["name"].text, "heading"))
        editors["name"].changed.connect(heading.setText)
        self._headings.append(heading)
        self.columns.append(editors)
        self._groups.append(group)
        self._remove_buttons.append(
            create_button(create_action(self, "Remove", partial(self._remove_column, editors)))
        )
        self._arrange_columns()

    def _disable_unused_fields(self, editors: dict[str, FieldEditor]) -> None:
        """Disable the parameters that have no effect on this group, given the values as typed."""
        params = self._get_params()
        learner = (
            self._learner_classes.get(editors["learner"].text) if "learner" in editors else None
        )
        is_table = editors["memory"].text == "table" and not learner
        units_editor = editors["hidden_units"]
        units_editor.widget.setPlaceholderText(
            "none" if is_table else units_editor.format_value(params.hidden_units)
        )
        # `Params.resolve_group` rejects these two combinations.
        if is_table:
            units_editor.set_value(None)
        if learner:
            editors["generation_length"].set_value(None)
        values = read_valid_values(editors)
        values["learner"] = learner
        group = Group(**values)
        context = Context(params.resolve_group(group), params)
        for name, editor in editors.items():
            requirement = Group.find_unmet_requirement(name, context)
            editor.set_disabled_reason(
                describe_requirement(name, requirement) if requirement else ""
            )

    def add_group(self) -> None:
        def find_unused_value(name: str, candidates: Iterable[str]) -> str:
            used = {editors[name].text for editors in self.columns}
            return next(candidate for candidate in candidates if candidate not in used)

        name = find_unused_value(
            "name",
            (f"Group {number}" for number in range(len(self.columns) + 1, 2 * MAX_GROUPS + 2)),
        )
        group = Group(
            name, 0, find_unused_value("colour", COLOURS), find_unused_value("marker", MARKERS)
        )
        (resolved_group,) = dataclasses.replace(self._get_params(), groups=[group]).all_groups
        self._add_column(group, dataclasses.replace(resolved_group, count=Group.count))

    def _remove_column(self, editors: dict[str, FieldEditor]) -> None:
        index = self.columns.index(editors)
        remove_button = self._remove_buttons.pop(index)
        heading = self._headings.pop(index)
        del self._groups[index]
        self.columns.remove(editors)
        for widget in (remove_button, heading, *(editor.widget for editor in editors.values())):
            widget.hide()
            widget.deleteLater()
        self._arrange_columns()

    def _add_column_widgets(self, widgets: dict[str, QWidget], column: int) -> None:
        for row, name in enumerate(self._row_names):
            self._grid.addWidget(widgets[name], row, column)

    def _arrange_columns(self) -> None:
        for column, (editors, heading, remove_button) in enumerate(
            zip(self.columns, self._headings, self._remove_buttons, strict=True), 1
        ):
            widgets = {name: editor.widget for name, editor in editors.items()}
            self._add_column_widgets({**widgets, HEADING_ROW: heading}, column)
            self._grid.addWidget(remove_button, len(self._row_names), column)
            remove_button.setEnabled(len(self.columns) > 1)
        for row, name in enumerate(self._row_names):
            if name not in (HEADING_ROW, *COLLAPSED_FIELDS):
                continue
            for column in range(1 + len(self.columns)):
                item = self._grid.itemAtPosition(row, column)
                widget = item.widget() if item else None
                if widget:
                    widget.setHidden(self._expand_action.isVisible())
        self._add_action.setEnabled(len(self.columns) < MAX_GROUPS)

    def _read_group(self, editors: dict[str, FieldEditor], params: Params) -> Group:
        try:
            values = read_all_values({name: editors[name] for name in VISIBLE_FIELDS})
        except InputError as error:
            raise InputError(f"{editors['name'].text or 'A group'}: {error}") from error
        same_as_world = [
            name
            for name in values
            if name not in (*IDENTITY_FIELDS, *OPTIONAL_FIELDS)
            and values[name] == getattr(params, name)
        ]
        if "learner" in editors:
            values["learner"] = self._learner_classes.get(editors["learner"].text)
        return self._groups[self.columns.index(editors)].changed(
            values | dict.fromkeys(same_as_world)
        )

    def submit_values(self) -> None:
        params = self._get_params()
        groups = [self._read_group(editors, params) for editors in self.columns]
        count = groups[0].count
        is_default_group = groups == [Group("Critters", count, COLOURS[0], MARKERS[0])]
        self._apply_params(
            dataclasses.replace(params, critters=count, groups=() if is_default_group else groups)
        )
