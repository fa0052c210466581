"""The legend of the maze view."""

from smarts.tasks.maze.layout import Tile
from smarts.ui.maze.snapshot import MazeSnapshot
from smarts.ui.widgets import theme
from smarts.ui.widgets.legend import format_legend
from smarts.ui.widgets.number_format import format_rounded


def format_maze_legend(snapshot: MazeSnapshot, layer: str) -> str:
    """Return the legend as rich text, listing only the symbols that `layer` shows."""
    colors = theme.get_theme()
    params = snapshot.params
    plan = snapshot.plan
    shows_agent = layer != "Planned"
    entries = []
    if shows_agent:
        entries.append((colors.text, "◉", "agent"))
    entries.append((colors.accent, "□", "start"))
    if shows_agent:
        entries.append(
            (colors.accent, "━", "optimal path" if layer == "Optimal" else "greedy path")
        )
    if layer in ("Learned", "Optimal", "Planned"):
        entries.append((colors.text, "➤", "best action"))
    for tile, symbol in ((Tile.GOAL, "$"), (Tile.HOLE, "H"), (Tile.CLIFF, "C")):
        if symbol not in plan.used_custom_cells and (
            plan.tiles.size > 10_000 or tile in plan.tiles
        ):
            entries.append((colors.text, symbol, tile.name.lower()))
    if any(custom_cell.jump for custom_cell in plan.used_custom_cells.values()):
        entries.append((colors.series["blue"], "⇢", "jump"))
    if params.wind:
        entries.append((colors.series["teal"], "↑", "wind"))
    if params.reward_noise:
        entries.append((colors.text, f"±{format_rounded(params.reward_noise)}", "noise"))
    if params.planning_steps and shows_agent:
        entries.append((colors.series["orange"], "●", "imagined"))
    if snapshot.next_layout_change:
        entries.append((colors.warning, "⬚", f"changes at step {snapshot.next_layout_change[0]:,}"))
    return format_legend(entries)
