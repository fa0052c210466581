"""The dialog for a generated labyrinth's size and seed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from PySide6.QtWidgets import QWidget

from smarts._jit import generate_seed
from smarts.params.fields import Count
from smarts.params.limits import SEED
from smarts.params.settings import Settings
from smarts.tasks.maze.generator import HEIGHT, WIDTH, labyrinth
from smarts.tasks.maze.maze import Maze
from smarts.ui.widgets.forms import FormSection, ParamsDialog, StandardButton


@dataclass(frozen=True)
class LabyrinthSettings(Settings):
    width: Annotated[int, WIDTH] = 21
    height: Annotated[int, HEIGHT] = 21
    seed: Annotated[int, Count("Seed", "The same seed digs the same one.", SEED.low, SEED.high)] = 1


def show_labyrinth_dialog(
    parent: QWidget, on_accept: Callable[[Callable[[], Maze]], object]
) -> None:
    def on_apply(settings: LabyrinthSettings) -> None:
        on_accept(
            lambda: Maze(
                labyrinth(settings.width, settings.height, settings.seed), seed=settings.seed
            )
        )

    section = FormSection("A new labyrinth", list(LabyrinthSettings.get_fields()))
    dialog = ParamsDialog(parent, LabyrinthSettings(seed=generate_seed()), [[section]], on_apply)
    for unused_button in (StandardButton.Apply, StandardButton.RestoreDefaults):
        dialog.buttons.button(unused_button).hide()
    dialog.setWindowTitle("Labyrinth – SMARTS")
    dialog.open()
