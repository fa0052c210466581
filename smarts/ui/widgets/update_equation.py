"""The update equation with one step's values substituted, and the action probabilities."""

import html
import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from smarts.agents.policies import POLICIES
from smarts.agents.registry import AGENTS
from smarts.simulation.step_record import CUSTOM, StepReport
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import (
    ALIGN_LEFT,
    ALIGN_RIGHT,
    Canvas,
    ElidedLabel,
    create_label,
    set_accessibility,
)
from smarts.ui.widgets.layout import create_column
from smarts.ui.widgets.number_format import (
    format_exact,
    format_percent,
    format_rounded,
    remove_rounding_error,
    wrap_negative,
)
from smarts.ui.widgets.text_size import scale_with_text

DIVERGED_MESSAGE = "Its error passed 1e12, so it has stopped learning."


def describe_action_selection(step: StepReport) -> str:
    if step.exploration == CUSTOM:
        return "You chose." if step.is_forced else "Picked by its own choose()"
    if step.is_forced:
        return "You chose. Its own odds were:"
    description = POLICIES[step.exploration].description.format(format_rounded(step.parameter))
    return f"{description} (a′)" if step.was_selected_earlier else description


def format_paragraph(*lines: str, header: str = "", footer: str = "") -> str:
    """Format plain-text `lines` as HTML, between a `header` and a `footer` in the muted color."""
    parts = [_format_muted(header), *map(html.escape, lines), _format_muted(footer)]
    return f"<p style='margin:0 0 7px 0'>{'<br>'.join(filter(None, parts))}</p>"


def _format_muted(text: str) -> str:
    if not text:
        return ""
    return f"<span style='color:{theme.get_theme().muted}'>{html.escape(text)}</span>"


def compute_td_error(step: StepReport) -> float:
    target = remove_rounding_error(step.target, step.reinforcement)
    return float(remove_rounding_error(target - step.estimate, step.estimate))


def format_operand(value: float, step: StepReport) -> str:
    """Format `value` with enough decimals to verify the TD error of `step` by hand."""
    td_error = compute_td_error(step)
    decimals = 2 - math.floor(math.log10(abs(td_error))) if td_error else 2
    return format_rounded(value, min(6, max(2, decimals)))


def _is_error_negligible(step: StepReport) -> bool:
    """Return True if the target and Q differ by less than the displayed digits can show."""
    return 0 < abs(compute_td_error(step)) < 1e-4 * min(1, 100 * abs(step.estimate))


def format_td_error(step: StepReport) -> str:
    """Format (target − Q) with the values of `step`."""
    if _is_error_negligible(step):
        return wrap_negative(format_rounded(compute_td_error(step)))
    target = remove_rounding_error(step.target, step.reinforcement)
    return (
        f"({format_operand(target, step)} − {wrap_negative(format_operand(step.estimate, step))})"
    )


def format_target(
    step: StepReport, actions: Sequence[str], terminated: bool = False, next_action_note: str = ""
) -> str:
    if step.next_action is not None:
        next_action_note = f"a′ is {actions[step.next_action]}{next_action_note}"
    spec = AGENTS[step.update]
    if spec.target_formula:
        return format_paragraph(
            f"= {format_operand(step.target, step)}",
            header=f"target = {spec.target_formula}",
            footer=next_action_note,
        )
    return format_paragraph(
        f"= {format_rounded(step.reinforcement, 6)} + {format_exact(step.discount_rate)} × "
        f"{wrap_negative(format_operand(step.next_value, step))}",
        f"= {format_operand(remove_rounding_error(step.target, step.reinforcement), step)}",
        header=f"target = r + γ · {0 if terminated else spec.formula}",
        footer="nothing follows the end" if terminated else next_action_note,
    )


def format_update(
    step: StepReport,
    actions: Sequence[str],
    symbol: str,
    effect: str,
    terminated: bool = False,
    next_action_note: str = "",
) -> str:
    """Format the target, then the change `symbol` with its `effect`: 0 if no weight was updated."""
    target_html = format_target(step, actions, terminated, next_action_note)
    return target_html + format_change(step, symbol, effect)


def _format_step_size(step_size: float) -> str:
    """Format `step_size` exactly: as 1/N if it is one and has no short decimal form."""
    text = format_exact(step_size)
    if len(text) > 8 and 1e-15 < step_size < 1 and 1 / round(1 / step_size) == step_size:
        return f"1/{round(1 / step_size):,}"
    return text


def format_change(step: StepReport, symbol: str, effect: str) -> str:
    if not step.updated_weight_count:
        return format_paragraph(f"{symbol} = 0", footer=effect)
    return format_paragraph(
        f"= {_format_step_size(step.learning_rate)} × {format_td_error(step)}",
        f"= {format_rounded(step.change if compute_td_error(step) else 0)}",
        header=f"{symbol} = η · (target − Q)",
        footer="next to nothing" if _is_error_negligible(step) else effect,
    )


def format_table_update(
    step: StepReport,
    actions: Sequence[str],
    terminated: bool,
    truncated: bool,
    planning_count: int = 0,
) -> str:
    """Format a built-in agent's update of a Q table, and `planning_count` planning steps."""
    if step.update == "monte-carlo" and not (terminated or truncated):
        progress_text = f"It has noted {step.visit_count:,} of this episode's steps."
        return format_paragraph(
            f"r = {format_rounded(step.reinforcement, 6)}",
            footer=f"Monte Carlo learns nothing until the episode ends. {progress_text}",
        )
    action = actions[step.action]
    new_value = format_rounded(step.estimate + step.change)
    next_action_note = ""
    effect = f"so Q({action}) there is now {new_value}"
    if step.updated_table is not None:
        updated_table = "AB"[step.updated_table]
        other_table = "BA"[step.updated_table]
        effect = f"so in table {updated_table}, Q({action}) is now {new_value}"
        next_action_note = f": the coin chose {updated_table}, which picks it. Q′ is {other_table}"
    elif step.update == "monte-carlo" and step.updated_weight_count > 1:
        effect += ". Each earlier step's target is its r + γ · the next one's"
    elif step.updated_weight_count > 1:
        effect += f", and traces pass it on to {step.updated_weight_count - 1:,} more"
    if planning_count:
        effect += f"; then {planning_count:,} imagined updates"
    effect = effect if step.updated_weight_count else DIVERGED_MESSAGE
    return format_update(step, actions, "ΔQ", effect, terminated, next_action_note)


def format_custom_update(step: StepReport, actions: Sequence[str]) -> str:
    """Format the change in Q made by a custom learner, whose target is not observable."""
    previous_text = f"was {format_rounded(step.estimate)}"
    header = f"Q({actions[step.action]}), asking {step.learner}"
    if math.isnan(step.change):
        return format_paragraph(previous_text, header=header, footer="It gives no answer now.")
    return format_paragraph(
        f"{previous_text}, and is now {format_rounded(step.estimate + step.change)}",
        f"ΔQ = {format_rounded(step.change)}",
        header=header,
    )


class ProbabilityBars(Canvas):
    def __init__(self, action_names: Sequence[str]) -> None:
        super().__init__()
        self._action_names = action_names
        self.probabilities: Sequence[float] = ()
        self._selected_action: int | None = None
        self.setFixedHeight(len(action_names) * (self.fontMetrics().height() + 2))
        scale_with_text(self)
        set_accessibility(self, "Chance of each action")
        self.policy_label = ElidedLabel()
        self.titled_layout = create_column(
            create_label("Chance of each action", "heading"), self.policy_label, self, spacing=3
        )

    def set_action_names(self, action_names: Sequence[str]) -> None:
        if action_names != self._action_names:
            self._action_names = action_names
            self.setFixedHeight(len(action_names) * (self.fontMetrics().height() + 2))

    def show_step(self, step: StepReport | None) -> None:
        self.policy_label.setText(
            describe_action_selection(step) if step else "Shown once it has chosen."
        )
        if step:
            self.show_probabilities(step.probabilities.tolist(), step.action)
        else:
            self.show_probabilities((), None)

    def show_probabilities(
        self, probabilities: Sequence[float], selected_action: int | None
    ) -> None:
        self.probabilities = probabilities
        self._selected_action = selected_action
        descriptions = (
            f"{name} {format_percent(probability)}"
            for name, probability in zip(self._action_names, probabilities, strict=False)
        )
        self.setAccessibleDescription(", ".join(descriptions))
        self.update()

    def draw_content(self, painter: QPainter) -> None:
        colors = theme.get_theme()
        measure_text = self.fontMetrics().horizontalAdvance
        row_height = self.height() / len(self._action_names)
        bar_left = max(map(measure_text, self._action_names)) + 8
        bar_width = self.width() - bar_left - measure_text("92.5%") - 8
        for index, probability in enumerate(self.probabilities):
            row_rect = QRectF(0, index * row_height, self.width(), row_height)
            painter.setPen(QColor(colors.text if index == self._selected_action else colors.muted))
            painter.drawText(row_rect, ALIGN_LEFT, self._action_names[index])
            painter.drawText(row_rect, ALIGN_RIGHT, format_percent(probability))
            bar = QRectF(bar_left, row_rect.center().y() - 4, bar_width, 8)
            painter.fillRect(bar, QColor(colors.window))
            bar.setWidth(bar_width * probability)
            painter.fillRect(
                bar, QColor(colors.accent if index == self._selected_action else colors.muted)
            )

    def get_tooltip_text(self, x: float, y: float) -> str:
        index = int(y / self.height() * len(self._action_names))
        if index not in range(len(self.probabilities)):
            return ""
        return f"P({self._action_names[index]}) = {format_exact(self.probabilities[index])}"
