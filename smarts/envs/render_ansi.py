"""Renders worlds and mazes as text, for the render mode `ansi`."""

import numpy as np

from smarts.simulation.base import Cell
from smarts.tasks.critters.cell_types import CELL_SPECS
from smarts.tasks.critters.world import World
from smarts.tasks.maze.layout import Plan

TEXTURE_SYMBOLS = [spec.letters[-1] for spec in CELL_SPECS.values()]  # arrows replace critters
ARROWS = "→↘↙←↖↗"  # by heading
AGENT_ARROWS = "⇒⇘⇙⇐⇖⇗"


def render_world(world: World, agent_index: int | None = None) -> str:
    """Return the grid, with odd rows indented by half a cell and critter `agent_index` marked.

    If the world has nights, the last line is "day" or "night".
    """
    symbols = np.array(TEXTURE_SYMBOLS)[world.cells]
    for critter in world.critters:
        if critter.alive:
            arrows = AGENT_ARROWS if critter.index == agent_index else ARROWS
            symbols[critter.position] = arrows[critter.heading]
    lines = [
        (" " if row_index % 2 else "") + " ".join(row)
        for row_index, row in enumerate(symbols.tolist())
    ]
    if world.params.day_length:
        lines.append("night" if world.night else "day")
    return "\n".join(lines) + "\n"


def render_maze(plan: Plan, agent_cell: Cell) -> str:
    symbols = plan.get_symbols()
    symbols[plan.start] = "S"
    symbols[agent_cell] = "@"
    if plan.thin_walls.any():
        return plan.format_with_thin_walls(symbols)
    return "".join(f"{' '.join(row)}\n" for row in symbols.tolist())
