"""Parts of a workspace that the user can hide."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget


class PanelToggle(QAction):
    """A checkable action in the View menu that shows `widget`. Its state is saved under `name`."""

    def __init__(self, owner: QWidget, name: str, widget: QWidget) -> None:
        super().__init__(name, owner, checkable=True, checked=True)
        self.widget = widget
        self._is_applicable = True
        self.toggled.connect(self._update_visibility)

    def show_panel(self) -> None:
        self.setChecked(True)

    def set_applicable(self, is_applicable: bool) -> None:
        """Hide the panel while `is_applicable` is False, even if the action is checked."""
        if is_applicable != self._is_applicable:
            self._is_applicable = is_applicable
            self.setEnabled(is_applicable)
            self._update_visibility()

    def _update_visibility(self) -> None:
        self.widget.setVisible(self.isChecked() and self._is_applicable)


def show_containing_panel(widget: QWidget) -> None:
    """Show every panel that is `widget` or contains it."""
    for toggle in widget.window().findChildren(PanelToggle):
        if toggle.widget is widget or toggle.widget.isAncestorOf(widget):
            toggle.show_panel()


class HideWhenEmpty(QObject):
    """Hides `container` while all of `children` are hidden, so that it leaves no gap."""

    def __init__(self, container: QWidget, *children: QWidget) -> None:
        super().__init__(container)
        self._container = container
        self._children = children
        for child in children:
            child.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._container.setHidden(all(child.isHidden() for child in self._children))
        return False
