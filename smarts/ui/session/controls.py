"""The speed slider, and a text field for one integer."""

import math

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from smarts.errors import InputError
from smarts.params.fields import Count
from smarts.ui.widgets.basic import create_label, set_accessibility
from smarts.ui.widgets.commands import create_message_box
from smarts.ui.widgets.layout import create_row

SPEEDS = (1, 2, 3, 5, 10, 20, 30, 60, 100, 200, 500, 1000, 3000, 10_000, 100_000, math.inf)


class SpeedControl(QWidget):
    changed = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, len(SPEEDS) - 1)
        self.slider.setPageStep(2)
        set_accessibility(
            self.slider, "Speed", "From one step a second to as fast as the computer can."
        )
        self.slider.setMinimumWidth(50)
        self.slider.setMaximumWidth(140)
        self._speed_label = create_label(role="muted")
        self._speed_label.setFixedWidth(self.fontMetrics().horizontalAdvance("100,000 steps/s") + 2)
        self.setLayout(create_row(create_label("Speed", "muted"), self.slider, self._speed_label))
        self.slider.valueChanged.connect(self._emit_speed)
        self.set_speed(30)

    def get_speed(self) -> float:
        return SPEEDS[self.slider.value()]

    def set_speed(self, speed: float) -> None:
        self.slider.setValue(next(index for index, option in enumerate(SPEEDS) if option >= speed))
        self._emit_speed()

    def shift_speed(self, offset: int) -> None:
        self.slider.setValue(self.slider.value() + offset)

    def _emit_speed(self) -> None:
        speed = self.get_speed()
        unit = "steps/s" if speed > 1 else "step/s"
        text = f"{speed:,} {unit}" if speed < math.inf else "flat out"
        self._speed_label.setText(text)
        self.slider.setAccessibleDescription(text)
        self.changed.emit(speed)


class CountField(QLineEdit):
    """Enter submits the value. An invalid value opens a message box and is not submitted."""

    submitted = Signal(object)  # a seed is too large for Qt's int

    def __init__(self, field: Count, tooltip: str, text: str = "", max_digits: int = 7) -> None:
        super().__init__(text)
        self._field = field
        self._max_digits = max_digits
        set_accessibility(self, field.label, tooltip)
        self._update_width()

    def _update_width(self) -> None:
        """Allow the field to shrink in a narrow window, but not enough to hide digits."""
        digit_width = self.fontMetrics().horizontalAdvance("0")
        self.setMinimumWidth(min(max(6, len(self.text())), self._max_digits) * digit_width + 18)
        self.setMaximumWidth(self._max_digits * digit_width + 18)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._update_width()

    def show_value(self, value: int) -> None:
        if self.text() != str(value):
            self.setText(str(value))
            self._update_width()

    def read_value(self) -> int | None:
        try:
            return int(self._field.validate_value(self.text()))
        except InputError as error:
            create_message_box(self, str(error)).open()
            return None

    def submit_value(self) -> None:
        value = self.read_value()
        if value is not None:
            self.clearFocus()
            self.setModified(False)
            self.submitted.emit(value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.submit_value()
        else:
            super().keyPressEvent(event)
