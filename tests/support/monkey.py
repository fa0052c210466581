"""A monkey tester: performs random UI actions, running or paused, without waiting for results."""

import random
from collections import Counter

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QTableView,
    QToolButton,
    QWidget,
)
from shiboken6 import isValid

from smarts.ui.widgets.basic import Canvas

# Mostly valid, so that dialogs are often accepted, and small, so that every action is fast.
INPUT_TEXTS = [
    "0",
    "1",
    "2",
    "4",
    "6",
    "12",
    "30",
    "0.5",
    "0,01",
    "0.9",
    "500",
    "-3",
    "",
    "x",
    "<b>",
    "1, 2",
]
KEY_NAMES = "Up Down Left Right Return Space 0 1 3 5"
KEYS = [getattr(Qt.Key, f"Key_{name}") for name in KEY_NAMES.split()]
LEFT = Qt.MouseButton.LeftButton


class Monkey:
    def __init__(self, window, directory, seed):
        self.window = window
        self.directory = directory
        self.rng = random.Random(seed)
        self.action_counts = Counter()

    def run_random_action(self):
        modal = QApplication.activeModalWidget()
        if isinstance(modal, QFileDialog):
            self.pick_file(modal)
        else:
            dialogs = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
            container = modal or self.rng.choice([self.window, *dialogs[:2]])
            if container is self.window and self.rng.random() < 0.35:
                self.use_menu()
            elif container is self.window and self.rng.random() < 0.01:
                self.window.resize(self.rng.randint(900, 1600), self.rng.randint(600, 900))
            else:
                self.use_control(container)
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def use_menu(self):
        items = list(self.iter_menu_items(self.window.menuBar()))
        self.trigger_random_item([item for item in items if "Quit" not in item.text()])

    def iter_menu_items(self, menu):
        for item in menu.actions():
            if item.menu():
                yield from self.iter_menu_items(item.menu())
            elif item.isEnabled() and not item.isSeparator():
                yield item

    def trigger_random_item(self, items):
        if items:
            item = self.rng.choice(items)
            self.action_counts[item.iconText()] += 1
            item.trigger()

    def pick_file(self, dialog):
        self.action_counts["file"] += 1
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.directory / f"{self.rng.randrange(3)}.{dialog.defaultSuffix()}"
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # Qt's prompt would block
        elif dialog.fileMode() == QFileDialog.FileMode.Directory:
            path = self.directory
        else:  # so would its warning about a hidden temporary file that has since been removed
            path = self.rng.choice(sorted(self.directory.glob("[!.]*")))
            matching = sorted(
                self.directory.glob(
                    dialog.selectedNameFilter().split("(")[-1].split()[0].strip(")")
                )
            )
            path = self.rng.choice([path, *[match for match in matching if match.name[0] != "."]])
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def use_control(self, container):
        control_classes = (
            QAbstractButton,
            QComboBox,
            QLineEdit,
            QSlider,
            QTabBar,
            QTableView,
            Canvas,
            QPlainTextEdit,
        )
        controls = [
            control
            for control in container.findChildren(QWidget)
            if isinstance(control, control_classes)
            and control.isVisible()
            and control.isEnabled()
            and (container is not self.window or not isinstance(control.window(), QDialog))
        ]
        if not controls:
            return
        weights = [
            8
            if isinstance(control, Canvas | QAbstractButton)
            and (container is not self.window or control.height() > 300)
            else 1
            for control in controls
        ]
        (widget,) = self.rng.choices(controls, weights)
        self.action_counts[widget.accessibleName() or type(widget).__name__] += 1
        if isinstance(widget, QToolButton) and widget.menu():
            self.trigger_random_item(list(self.iter_menu_items(widget.menu())))
        elif isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox):
            widget.setCurrentIndex(self.rng.randrange(max(1, widget.count())))
            widget.activated.emit(widget.currentIndex())
        elif isinstance(widget, QLineEdit):
            widget.setText(self.rng.choice(INPUT_TEXTS))
            if self.rng.random() < 0.5:
                QTest.keyClick(widget, Qt.Key.Key_Return)
        elif isinstance(widget, QPlainTextEdit):
            QTest.keyClicks(widget, self.rng.choice(INPUT_TEXTS))
        elif isinstance(widget, QSlider):
            widget.setValue(self.rng.randint(0, widget.maximum()))
        elif isinstance(widget, QTableView):
            self.use_mouse(self.rng.choice([widget, widget.horizontalHeader()]).viewport())
        elif self.rng.random() < 0.2:
            QTest.keyClick(widget, self.rng.choice(KEYS))
        else:
            self.use_mouse(widget)

    def use_mouse(self, widget):
        def draw_point():
            return QPoint(
                *(self.rng.randint(1, max(1, side - 1)) for side in widget.size().toTuple())
            )

        point = draw_point()
        QTest.mousePress(widget, LEFT, pos=point)
        if isinstance(widget, Canvas):
            widget.get_tooltip_text(point.x(), point.y())
            for _ in range(self.rng.choice([0, 0, 2])):
                point = draw_point()
                QTest.mouseMove(widget, point)
                if self.rng.random() < 0.1:  # a shortcut during a drag
                    self.use_menu()
                QApplication.processEvents()
                if not isValid(widget):  # the shortcut closed its window
                    return
        QTest.mouseRelease(widget, LEFT, pos=point)
