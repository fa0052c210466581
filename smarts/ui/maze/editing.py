"""The maze's editing tools."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QObject

from smarts.errors import InputError
from smarts.simulation.base import Cell
from smarts.tasks.maze.custom_cells import CELL_REWARD
from smarts.tasks.maze.layout import Tile
from smarts.tasks.maze.maze import Maze
from smarts.ui.maze.view import MazeView
from smarts.ui.session.session import Session
from smarts.ui.session.tools import ToolStrip
from smarts.ui.widgets.basic import create_label
from smarts.ui.widgets.forms import FieldEditor
from smarts.ui.widgets.layout import create_panel, create_row
from smarts.ui.widgets.text_size import scale_with_text

TOOLS = {
    "Look": "Point at a cell for its values, or click for its row. Scroll to zoom, drag to pan.",
    "Wall": "Click or drag to paint walls. The right button pans.",
    "Floor": "Click or drag to clear cells.",
    "Start": "Click the floor where episodes should begin.",
    "Goal": "A goal pays the goal reward, and ends the episode.",
    "Hole": "A hole pays the hole reward, and ends the episode.",
    "Cliff": "A cliff pays the cliff reward, and sends the agent back to the start.",
    "Thin wall": "Drag from a cell into the next, to put up or take down a wall between them.",
    "Wind": "Click a column to make its wind stronger. After 3 comes 0.",
    "Reward": "Click or drag to paint floor that pays this much.",
    "Exit": "An exit pays this much, and ends the episode.",
    "Jump": "Drag from a cell to where it should send the agent. It pays this much.",
}
REWARD_TOOLS = ("Reward", "Exit", "Jump")
ON_RELEASE_TOOLS = ("Thin wall", "Wind", "Jump")  # applied when the mouse button is released
MAX_WIND_STRENGTH = 3


class MazeBrush(QObject):
    session: Session[Maze]

    def __init__(self, view: MazeView) -> None:
        super().__init__(view)
        self.reward_editor = FieldEditor(CELL_REWARD)
        self.reward_editor.set_value(5)
        self.reward_editor.widget.setFixedWidth(view.fontMetrics().horizontalAdvance("0" * 7))
        scale_with_text(self.reward_editor.widget)
        reward_panel = create_panel(
            create_row(4, create_label("Pays"), self.reward_editor.widget, spacing=4)
        )
        self.strip = ToolStrip(view, TOOLS, reward_panel)
        self.strip.tool_changed.connect(
            lambda: reward_panel.setEnabled(self.strip.tool in REWARD_TOOLS)
        )
        self._should_merge: Callable[[], bool] = bool
        self._pending_cells: list[Cell] = []
        view.stroked.connect(self._on_stroke)
        view.stroke_finished.connect(lambda: self._paint_pending_cells(self.strip.tool))

    def _on_stroke(self, stroke: list[Cell], is_first: bool) -> None:
        self._should_merge = (
            self.session.create_merge_predicate() if is_first else self._should_merge
        )
        # Qt converts the tuples in a signal's arguments to lists.
        self._pending_cells += [(row, column) for row, column in stroke]
        if self.session.runner.is_caught_up and self.strip.tool not in ON_RELEASE_TOOLS:
            self._paint_pending_cells(self.strip.tool)

    def _paint_pending_cells(self, tool: str) -> None:
        """Apply `tool` to the pending cells.

        Each edit solves the maze again, so cells accumulate while the previous edit runs.
        """
        cells = self._pending_cells
        self._pending_cells = []
        if not cells:
            return
        try:
            reward = self.reward_editor.read_value() if tool in REWARD_TOOLS else 0.0
        except InputError as error:
            self.session.document.error_reported.emit(str(error))
            return
        on_done = None if tool in ON_RELEASE_TOOLS else lambda _: self._paint_pending_cells(tool)
        self.session.edit_model(
            partial(apply_tool, tool, cells, reward), on_done, self._should_merge
        )


def apply_tool(tool: str, stroke: list[Cell], reward: float, maze: Maze) -> int:
    """Apply `tool` along `stroke`, in the worker thread. Return the number of changed cells."""
    height, width = maze.plan.tiles.shape  # `stroke` may refer to an outdated snapshot
    cells = [(row, column) for row, column in stroke if row < height and column < width]
    if not cells:
        return 0
    match tool:
        case "Start":
            can_move = cells[-1] != maze.plan.start and maze.plan.tiles[cells[-1]] == Tile.FLOOR
            if can_move:
                maze.move_start(cells[-1])
            return int(can_move)
        case "Thin wall":
            adjacent_pairs = [
                (a, b) for a, b in pairwise(cells) if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1
            ]
            return sum(maze.set_wall(*pair, None) for pair in dict.fromkeys(adjacent_pairs))
        case "Wind":
            wind = list(maze.params.wind or [0] * width)
            columns = {column for _, column in cells}
            for column in columns:
                wind[column] = (wind[column] + 1) % (MAX_WIND_STRENGTH + 1)
            maze.params = maze.params.changed({"wind": wind})
            return len(columns)
        case "Jump":
            return cells[0] != cells[-1] and maze.paint_reward(cells[:1], reward, jump=cells[-1])
        case "Reward" | "Exit":
            return maze.paint_reward(cells, reward, ends=tool == "Exit")
    return maze.paint(cells, Tile[tool.upper()])
