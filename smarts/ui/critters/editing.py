"""Mouse handling for the editing tools of a critter world."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject

from smarts.simulation.base import Cell
from smarts.tasks.critters.cell_types import Texture
from smarts.tasks.critters.critter import Critter
from smarts.tasks.critters.params import Group
from smarts.tasks.critters.world import World
from smarts.ui.critters.world_view import WorldView
from smarts.ui.session.session import Session
from smarts.ui.session.tools import ToolStrip
from smarts.ui.widgets.basic import ComboBox, set_accessibility

TOOL_HINTS = {
    "Inspect": "Click a critter to look inside it. Drag to pan.",
    "Plant": "Click or drag to paint plants. The right button pans.",
    "Berry": "Click or drag to paint berries. The right button pans.",
    "Rock": "Click or drag to paint rocks. The right button pans.",
    "Critter": "Click an empty cell to add one. Drag one to move it, click it to turn it.",
    "Erase": "Drag to erase food and rocks. Click a critter to remove it.",
}
TEXTURES_BY_TOOL = {
    "Plant": Texture.PLANT,
    "Berry": Texture.BERRY,
    "Rock": Texture.ROCK,
    "Erase": Texture.EMPTY,
}


class WorldEditor(QObject):
    """Turns mouse strokes into edits of the world.

    The displayed snapshot may be stale, so every edit checks that it still applies.
    """

    session: Session[World]

    def __init__(self, view: WorldView) -> None:
        super().__init__(view)
        self._view = view
        self.group_selector = set_accessibility(
            ComboBox(), "Group of new critters", "The group that new critters join."
        )
        # A long group name must not widen the map at the expense of the tables.
        self.group_selector.setSizeAdjustPolicy(
            ComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.group_selector.setMinimumContentsLength(11)
        self.tool_strip = ToolStrip(view, TOOL_HINTS, self.group_selector)
        self.tool_strip.tool_changed.connect(self._update_group_selector)
        self.tool_strip.tool_changed.connect(
            lambda: view.reserve_berry_legend(self.tool_strip.tool == "Berry")
        )
        self._dragged_index: int | None = None  # the critter on which the stroke began
        self._start_cell: Cell | None = None  # None once the stroke has left that cell
        self._is_joined: Callable[[], bool] = bool
        view.stroked.connect(self._on_stroke)
        view.stroke_finished.connect(self._on_release)

    def show_groups(self, groups: Sequence[Group]) -> None:
        names = [group.name for group in groups]
        selector = self.group_selector
        if names != [selector.itemText(index) for index in range(selector.count())]:
            self.group_selector.clear()
            self.group_selector.addItems(names)
            self._update_group_selector()

    def _update_group_selector(self) -> None:
        self.group_selector.setVisible(
            self.group_selector.count() > 1 and self.tool_strip.tool == "Critter"
        )

    def _submit_edit(self, apply_edit: Callable[[World], object]) -> None:
        self.session.edit_model(apply_edit, should_merge=self._is_joined)

    def _on_stroke(self, cells: list[Cell], is_first: bool) -> None:
        cells = [(row, column) for row, column in cells]  # the signal converts tuples to lists
        tool = self.tool_strip.tool
        cell = cells[-1]
        if is_first:
            self._dragged_index = self._view.find_critter_on(cell)
            self._start_cell = cell
            self._is_joined = self.session.create_merge_predicate()
        elif cell != self._start_cell:
            self._start_cell = None
        dragged_index = self._dragged_index
        group = self.group_selector.currentText()
        if tool == "Erase" and is_first and dragged_index is not None:
            self._submit_edit(make_critter_edit(dragged_index, Critter.remove))
        elif tool in TEXTURES_BY_TOOL:
            texture = TEXTURES_BY_TOOL[tool]
            self._submit_edit(
                lambda world: world.paint(
                    [painted_cell for painted_cell in cells if _is_in_bounds(world, painted_cell)],
                    texture,
                )
            )
        elif dragged_index is None and is_first:
            self._submit_edit(
                lambda world: _is_empty(world, cell) and world.add_critter(cell, 0, group)
            )
        elif dragged_index is not None and self._start_cell is None:
            move_critter = make_critter_edit(dragged_index, lambda critter: critter.move_to(cell))
            self._submit_edit(lambda world: _is_empty(world, cell) and move_critter(world))

    def _on_release(self) -> None:
        dragged_index = self._dragged_index
        self._dragged_index = None
        if self.tool_strip.tool == "Critter" and dragged_index is not None and self._start_cell:
            self._submit_edit(
                make_critter_edit(
                    dragged_index, lambda critter: critter.turn_to((critter.heading + 1) % 6)
                )
            )


def make_critter_edit(
    index: int | None, edit_critter: Callable[[Critter], object], include_dead: bool = False
) -> Callable[[World], bool]:
    """Return an edit that calls `edit_critter` on critter `index`, and reports whether it did.

    The edit is skipped if the critter no longer exists, or is dead and `include_dead` is False.
    """

    def apply_edit(world: World) -> bool:
        if index is None or index >= len(world.critters):
            return False
        critter = world.critters[index]
        if not (include_dead or critter.alive):
            return False
        edit_critter(critter)
        return True

    return apply_edit


def _is_in_bounds(world: World, cell: Cell) -> bool:
    return cell[0] < world.params.height and cell[1] < world.params.width


def _is_empty(world: World, cell: Cell) -> bool:
    return _is_in_bounds(world, cell) and bool(world.state.grid.cells[cell] == Texture.EMPTY)
