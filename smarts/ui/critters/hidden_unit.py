"""Analysis of one hidden unit's response to the inputs, from its weights."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from smarts.tasks.critters.brain import Brain
from smarts.tasks.critters.cell_types import Texture
from smarts.tasks.critters.features import (
    BIAS_FEATURE,
    DAY_FEATURE,
    NIGHT_FEATURE,
    Feature,
    list_features,
)
from smarts.tasks.critters.observation import ALL_EMPTY, Situation, list_sensors
from smarts.tasks.critters.state import ACTION_NAMES
from smarts.ui.critters.sensor_view import SensorView
from smarts.ui.widgets.basic import ALIGN_TOP_LEFT, LayoutIsolator, create_label
from smarts.ui.widgets.commands import create_button
from smarts.ui.widgets.layout import STRETCH, create_column, create_row

MAX_LISTED_INPUTS = 3


class UnitResponse:
    """The effect of each input on a hidden unit's preactivation, relative to all cells empty."""

    def __init__(self, brain: Brain, unit: int) -> None:
        spec = brain.group.observation_spec
        weights = dict(zip(list_features(spec), brain.hidden_weights[unit].tolist(), strict=True))
        base = weights[BIAS_FEATURE]
        # Exactly one feature of each dict is active at a time.
        exclusive_effects: list[dict[Feature, float]] = []
        for sensor in list_sensors(spec.sensor_count):
            empty, *features = (feature for feature in weights if feature.sensor == sensor)
            base += weights[empty]
            # A far object is seen across an empty cell, so the `empty` feature stays active.
            effects = {
                feature: weights[feature] - (0.0 if feature.is_far else weights[empty])
                for feature in features
            }
            exclusive_effects.append({empty: 0.0} | effects)
        if spec.has_time:
            mean = (weights[DAY_FEATURE] + weights[NIGHT_FEATURE]) / 2
            base += mean
            exclusive_effects.append(
                {feature: weights[feature] - mean for feature in (DAY_FEATURE, NIGHT_FEATURE)}
            )
        self.max_preactivation = base + sum(max(effects.values()) for effects in exclusive_effects)
        self.min_preactivation = base + sum(min(effects.values()) for effects in exclusive_effects)
        self.excitatory_inputs = _find_strongest_inputs(exclusive_effects, 1)
        self.inhibitory_inputs = _find_strongest_inputs(exclusive_effects, -1)
        self.output_weights = brain.weights[:, unit]

    @property
    def situation(self) -> Situation:
        """The situation in which `excitatory_inputs` are active."""
        felt, seen = list(ALL_EMPTY), list(ALL_EMPTY)
        for _, sensor, texture, is_far in self.excitatory_inputs:
            if sensor is not None:
                (seen if is_far else felt)[sensor] = texture or Texture.EMPTY
        return Situation(felt, seen, NIGHT_FEATURE in self.excitatory_inputs)

    def format_summary(self) -> str:
        if self.max_preactivation <= 0:
            return "Nothing can switch it on, so it no longer learns."
        lines = ["It is always on."] if self.min_preactivation > 0 else []
        for verb, inputs in (
            ("Raised", self.excitatory_inputs),
            ("Lowered", self.inhibitory_inputs),
        ):
            if inputs:
                lines.append(f"{verb} most by {', '.join(feature.name for feature in inputs)}.")
        if self.output_weights.max() > self.output_weights.min():
            best, worst = self.output_weights.argmax(), self.output_weights.argmin()
            lines.append(f"Favours {ACTION_NAMES[best]} most, {ACTION_NAMES[worst]} least.")
        return "\n".join(lines)


def _find_strongest_inputs(
    exclusive_effects: list[dict[Feature, float]], sign: int
) -> list[Feature]:
    best = [max(effects.items(), key=lambda pair: sign * pair[1]) for effects in exclusive_effects]
    best.sort(key=lambda pair: -sign * pair[1])
    return [feature for feature, effect in best[:MAX_LISTED_INPUTS] if sign * effect > 0]


class HiddenUnitPanel(QWidget):
    def __init__(self, close_action: QAction) -> None:
        super().__init__()
        self.title = create_label(role="heading")
        self.summary_label = create_label(wrap=True)
        self.sensor_view = SensorView(
            72, "What raises it", "What raises this unit most. Up is ahead."
        )
        self.summary_label.setAlignment(ALIGN_TOP_LEFT)
        self._summary_container = LayoutIsolator(self.summary_label)
        header = create_row((self.title, 1), create_button(close_action, "small"))
        self.setLayout(
            create_column(
                header,
                create_row(STRETCH, self.sensor_view, STRETCH),
                self._summary_container,
                spacing=2,
            )
        )

    def show_unit(self, brain: Brain, unit: int) -> None:
        response = UnitResponse(brain, unit)
        self.title.setText(f"Hidden unit {unit + 1}")
        self.summary_label.setText(response.format_summary())
        line_count = 9 if brain.group.observation_spec.has_sight else 7
        self._summary_container.setFixedHeight(line_count * self.fontMetrics().lineSpacing())
        self.sensor_view.show_situation(brain.group, response.situation)
        self.sensor_view.setVisible(response.max_preactivation > 0)
