"""Actions, the buttons and menus that trigger them, and message boxes."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox, QToolButton, QWidget

from smarts.ui.widgets.basic import format_tooltip, set_accessibility, set_export_properties

type Callback = Callable[[], object]


def create_action(
    owner: QObject,
    text: str,
    callback: Callback,
    shortcuts: str = "",
    tooltip: str = "",
    checkable: bool = False,
) -> QAction:
    """Create an action that calls `callback`. `shortcuts` are separated by spaces."""
    action = QAction(text, owner, checkable=checkable)
    if text.endswith("…"):  # older Qt drops only "..." from a button
        action.setIconText(action.iconText().removesuffix("…"))
    action.setShortcuts([QKeySequence(key) for key in shortcuts.split()])
    shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    shortcut_hint = f" ({shortcut})" if shortcuts else ""
    action.setToolTip(format_tooltip((tooltip or action.iconText()) + shortcut_hint))
    action.triggered.connect(lambda *_: callback())
    return action


class _Button(QToolButton):
    def sync_visibility(self) -> None:
        """Follow the action's visibility, which Qt does only for buttons in a toolbar."""
        self.setVisible(self.defaultAction().isVisible())


def create_button(action: QAction, role: str = "", text: str = "") -> QToolButton:
    widget = _Button(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextOnly)
    widget.setProperty("role", role)
    if text:
        widget.setAccessibleName(action.iconText())
        action.setIconText(text)
    widget.setDefaultAction(action)
    action.visibleChanged.connect(widget.sync_visibility)
    if not action.isVisible():
        widget.hide()
    return set_export_properties(widget, visible=False)


def fill_menu(menu: QMenu, entries: Sequence[QAction | QMenu | None]) -> QMenu:
    """Append `entries` to `menu`, and return it. None adds a separator."""
    menu.setToolTipsVisible(True)
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        else:
            menu.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)
    return menu


def list_menu_actions(menu: QWidget) -> list[QAction]:
    """Return the actions of `menu` and, recursively, of its submenus."""
    actions: list[QAction] = []
    for entry in menu.actions():
        submenu = QMenu.menuInAction(entry)
        actions += list_menu_actions(submenu) if submenu else [entry]
    return actions


def create_menu_button(
    text: str, entries: Sequence[QAction | QMenu | None], role: str = "flat"
) -> QToolButton:
    widget = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    widget.setText(f"{text} ▾")
    widget.setProperty("role", role)
    widget.setMenu(fill_menu(QMenu(widget), entries))
    return set_export_properties(set_accessibility(widget, text), visible=False)


def create_message_box(
    parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning
) -> QMessageBox:
    """Create a non-blocking message box. The caller adds buttons and then calls `open`."""
    box = QMessageBox(icon, "SMARTS", text, parent=parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def ask_question(
    parent: QWidget, text: str, answers: Mapping[str, Callback | None], is_destructive: bool = False
) -> None:
    """Open a non-blocking question. `answers` maps each button's text to its callback.

    Esc selects the last answer. Enter selects the first, or the last if `is_destructive`.
    """
    box = create_message_box(parent, text, QMessageBox.Icon.Question)
    roles = QMessageBox.ButtonRole
    button_roles = [
        roles.AcceptRole,
        *[roles.DestructiveRole] * (len(answers) - 2),
        roles.RejectRole,
    ]
    buttons = [box.addButton(name, role) for name, role in zip(answers, button_roles, strict=True)]
    box.setDefaultButton(buttons[-1 if is_destructive else 0])
    box.setEscapeButton(buttons[-1])
    callbacks = list(answers.values())

    def on_finished() -> None:
        is_clicked = [button is box.clickedButton() for button in buttons]
        callback = callbacks[is_clicked.index(True) if any(is_clicked) else -1]
        if callback:
            callback()

    box.finished.connect(on_finished)
    box.open()
