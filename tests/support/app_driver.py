"""Drives the main window as a user does: by on-screen names, with clicks and key presses."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMessageBox, QWidget

IDLE_TIMEOUT_MS = 60_000


class AppDriver:
    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window

    @property
    def workspace(self):
        return self.window.page

    @property
    def snapshot(self):
        return self.workspace.snapshot

    def wait_until_idle(self):
        self.qtbot.waitUntil(lambda: self.workspace.runner.is_idle, timeout=IDLE_TIMEOUT_MS)
        return self

    def wait_unless_running(self):
        if not self.workspace.runner.is_running:
            self.wait_until_idle()

    def find_widget(self, name, widget_class=QWidget):
        """Return the last visible `widget_class` whose accessible name or text is `name`."""

        def get_names(widget):
            text = widget.text() if isinstance(widget, QAbstractButton) else ""
            return widget.accessibleName(), text.replace("&", "")

        matches = [
            widget
            for widget in self.window.findChildren(widget_class)
            if widget.isVisible() and name in get_names(widget)
        ]
        assert matches, f"nothing on screen is called {name!r}"
        return matches[-1]

    def click_button(self, name):
        button = self.find_widget(name, QAbstractButton)
        assert button.isEnabled(), f"{name} is disabled"
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)
        self.wait_unless_running()

    def click_cell(self, row, column):
        view = self.workspace.view
        QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.to_pixel(row, column).toPoint())
        self.wait_unless_running()

    def click_critter(self, index):
        record = self.snapshot.bodies[index]
        self.click_cell(int(record.row), int(record.column))

    def press_keys(self, keys):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.workspace.view.setFocus()
        QTest.keySequence(self.workspace.view, QKeySequence(keys))
        self.wait_unless_running()

    def fill_field(self, name, text):
        field = self.find_widget(name)
        if isinstance(field, QComboBox):
            assert field.findText(text) >= 0
            field.setCurrentIndex(field.findText(text))
        else:
            field.selectAll()
            if text:
                QTest.keyClicks(field, text)
            else:
                field.clear()
        return field

    def enter_text(self, name, text):
        QTest.keyClick(self.fill_field(name, text), Qt.Key.Key_Return)
        self.wait_unless_running()

    def choose_menu_item(self, title, within=None):
        """Trigger the menu item `title`. `within` names its top-level menu, if it is ambiguous."""

        def get_title(item):
            return item.text().replace("&", "").removesuffix("…")

        def iter_items(menu):
            for item in menu.actions():
                yield item
                if item.menu():
                    yield from iter_items(item.menu())

        menus = {
            get_title(candidate): candidate.menu() for candidate in self.window.menuBar().actions()
        }
        (item,) = (
            candidate
            for candidate in iter_items(menus[within] if within else self.window.menuBar())
            if get_title(candidate) == title.removesuffix("…")
        )
        assert item.isEnabled(), f"{title} is disabled"
        item.trigger()
        self.wait_unless_running()

    def run_steps(self, steps):
        slider = self.find_widget("Speed")
        slider.setValue(slider.maximum())
        self.enter_text("Steps", str(steps))
        self.wait_until_idle()

    def set_params(self, **values):
        self.click_button("Change params")
        for name, text in values.items():
            self.fill_field(self.snapshot.params.get_fields()[name].title, str(text))
        self.click_button("OK")

    @property
    def message_box(self):
        """The visible message box, or None."""
        QApplication.processEvents()
        return next((box for box in self.window.findChildren(QMessageBox) if box.isVisible()), None)
