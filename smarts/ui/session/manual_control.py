"""Manual selection of an agent's actions, by keyboard or button."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from smarts.ui.widgets.basic import ElidedLabel, set_export_properties
from smarts.ui.widgets.commands import create_action, create_button
from smarts.ui.widgets.layout import create_row


class ManualControlBar(QWidget):
    """A button and shortcuts for each action. They are active only while the bar is visible."""

    def __init__(
        self,
        moves: Sequence[tuple[str, str]],
        force_action: Callable[[int], object],
        hint: str = "",
    ) -> None:
        """Each of `moves` is a label and its shortcuts. `hint` lists keys that the labels omit."""
        super().__init__()
        set_export_properties(self, visible=False)
        self.toggle = create_action(
            self,
            "&Drive",
            lambda: self.setVisible(self.toggle.isChecked()),
            "D",
            "Choose each action yourself, with the keys, and watch it learn from you.",
            checkable=True,
        )
        buttons = [
            create_button(create_action(self, name, partial(force_action, index), keys), "small")
            for index, (name, keys) in enumerate(moves)
        ]
        self.setLayout(create_row(*buttons, 4, (ElidedLabel(text=hint), 1), spacing=3))
        self.hide()
