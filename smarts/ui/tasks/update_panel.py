"""The panel that shows a task's last update, worked out in its numbers."""

from dataclasses import replace

from PySide6.QtWidgets import QFrame

from smarts.ui.tasks.snapshot import TaskSnapshot
from smarts.ui.widgets.basic import LayoutIsolator, create_label, create_rich_label
from smarts.ui.widgets.layout import STRETCH, VerticalScrollArea, create_column, create_row
from smarts.ui.widgets.number_format import format_rounded
from smarts.ui.widgets.text_size import scale_with_text
from smarts.ui.widgets.update_equation import (
    ProbabilityBars,
    format_change,
    format_operand,
    format_paragraph,
    format_table_update,
)


def format_last_update(snapshot: TaskSnapshot) -> str:
    step = snapshot.last_step
    if not step:
        return format_paragraph("It has not acted yet. Press Step, or Run.")
    action = snapshot.action_names[step.action]
    subject = "you" if step.is_forced else "it"
    reward_text = format_operand(step.reinforcement, step)
    count_html = ""
    count = snapshot.update_counts[step.observation, step.action]
    if snapshot.params.step_size == "sample-average" and count and step.learning_rate == 1 / count:
        count_html = format_paragraph(footer=f"A sample average has η = 1/N, and N is {count:,}.")

    if not snapshot.params.HAS_EPISODES:
        effect = f"so Q({action}) is now {format_rounded(step.estimate + step.change)}"
        return (
            format_paragraph(f"{subject.title()} chose {action}, and the reward was {reward_text}.")
            + format_paragraph(f"= {reward_text}", header="target = r")
            + format_change(step, "ΔQ", effect)
            + count_html
        )
    if step.terminated:
        outcome = "which ended the episode."
    else:
        outcome = f"and reached {step.next_observation}."
        outcome += " The limit cuts it off." if step.truncated else ""
    rounded_step = replace(step, reinforcement=float(f"{step.reinforcement:.6g}"))
    return (
        format_paragraph(f"In state {step.observation} {subject} chose {action}, {outcome}")
        + format_table_update(rounded_step, snapshot.action_names, step.terminated, step.truncated)
        + count_html
    )


class TaskUpdatePanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.update_label = create_rich_label()
        self.probability_bars = ProbabilityBars(["action"])
        equation_container = LayoutIsolator(self.update_label)
        equation_container.setMinimumHeight(13 * self.fontMetrics().lineSpacing())
        equation_container.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 22))
        scale_with_text(equation_container)
        step_layout = create_column(create_label("This step", "heading"), equation_container)
        self._bars_area = VerticalScrollArea(
            create_column(self.probability_bars.titled_layout, STRETCH)
        )
        columns = (VerticalScrollArea(step_layout), 5), (self._bars_area, 4)
        self.setLayout(create_row(*columns, margin=8, spacing=14))

    def show_snapshot(self, snapshot: TaskSnapshot) -> None:
        self.update_label.setText(format_last_update(snapshot))
        self.probability_bars.set_action_names(snapshot.action_names)
        self.probability_bars.show_step(snapshot.last_step)
        if snapshot.last_step:
            bars = self.probability_bars
            row_height = bars.height() // len(snapshot.action_names)
            row_top = bars.y() + snapshot.last_step.action * row_height
            self._bars_area.ensureVisible(0, row_top, 0, 3 * row_height)
