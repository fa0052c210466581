"""The Back button and the timeline slider."""

from typing import Any, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QSlider, QStyle, QStyleOptionSlider, QWidget

from smarts.simulation.timeline import Timeline
from smarts.ui.widgets.basic import set_accessibility
from smarts.ui.widgets.commands import create_action, create_button
from smarts.ui.widgets.layout import create_row

MAX_SLIDER_VALUE = 2**30  # within the range of Qt's int


class TimelineStatus(NamedTuple):
    """An immutable summary of a timeline, for the UI thread."""

    start: int
    step: int
    end: int
    can_go_back: bool
    is_rewound: bool
    forks: tuple[int, int]
    abandoned: Any  # the result of `Workspace.get_abandoned_curves`, or None
    edit_count: int  # up to the current moment

    @classmethod
    def from_timeline(cls, timeline: Timeline[Any]) -> TimelineStatus:
        return cls(
            start=timeline.start.step,
            step=timeline.now.step,
            end=timeline.end,
            # With a `rewind_error`, Back stays enabled so that it can show the message.
            can_go_back=timeline.now > timeline.start or bool(timeline.rewind_error),
            is_rewound=timeline.is_rewound,
            forks=timeline.forks,
            abandoned=timeline.abandoned_curves,
            edit_count=timeline.now.edit_count,
        )


class _Scrubber(QSlider):
    """A slider whose handle jumps to the pressed position, as in a video player."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        option = QStyleOptionSlider()
        self.initStyleOption(option)
        handle = self.style().subControlRect(
            QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, self
        )
        point = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and not handle.contains(point):
            position = point.x() - handle.width() // 2
            span = self.width() - handle.width()
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), position, span))
        super().mousePressEvent(event)


class RewindBar(QWidget):
    seek_requested = Signal(object)  # a function from a timeline to the target moment

    def __init__(self, undo_action: QAction) -> None:
        """At the start of a run, Back triggers `undo_action` instead of seeking."""
        super().__init__()
        self._undo_action = undo_action
        self._is_at_start = True
        self.back = create_action(
            self,
            "Step &back",
            lambda: (
                undo_action.trigger()
                if self._is_at_start
                else self.seek_requested.emit(Timeline.get_previous_moment)
            ),
            "B Ctrl+Z",
            "Take back the last step or edit.",
        )
        self.forward = create_action(
            self,
            "Red&o",
            lambda: self.seek_requested.emit(Timeline.get_next_moment),
            "Shift+B Ctrl+Shift+Z Ctrl+Y",
            "Put back the step or edit that was taken back.",
        )
        self.slider = _Scrubber(Qt.Orientation.Horizontal)
        set_accessibility(
            self.slider, "Timeline", "Drag back to any earlier step, and go on from there."
        )
        self.slider.valueChanged.connect(self._on_drag)
        self.slider.sliderPressed.connect(self._on_drag)
        self._start = 0
        self._stride = 1  # steps per slider unit
        self.setLayout(create_row(create_button(self.back, "flat", "◂ Back"), (self.slider, 1)))

    def show_status(self, status: TimelineStatus, is_seeking: bool) -> None:
        self._is_at_start = not status.can_go_back
        self.back.setEnabled(status.can_go_back or self._undo_action.isEnabled())
        self.forward.setEnabled(status.is_rewound)
        if self.slider.isSliderDown() or is_seeking:
            return
        span = status.end - status.start
        self._start = status.start
        self._stride = 1 + span // MAX_SLIDER_VALUE
        self.slider.blockSignals(True)
        self.slider.setRange(0, -(-span // self._stride))
        self.slider.setPageStep(max(1, self.slider.maximum() // 10))
        self.slider.setValue(-(-(status.step - status.start) // self._stride))
        self.slider.blockSignals(False)
        self.slider.setEnabled(span > 0)

    def _on_drag(self) -> None:
        step = self._start + self.slider.value() * self._stride
        self.seek_requested.emit(lambda timeline: timeline.moment_at(step))
