"""Building a maze's scenario from a drawing or an image, and the user's import options."""

from dataclasses import replace

from smarts.tasks.maze.parsers.format_detection import parse_text_grid
from smarts.tasks.maze.parsers.grid import SymbolGrid
from smarts.tasks.maze.parsers.import_options import CellArgument, ImportOptions, Legend
from smarts.tasks.maze.parsers.symbol_mapping import map_grid_to_plan
from smarts.tasks.maze.scenario import MazeScenario


def import_scenario(
    source: str | bytes,
    legend: Legend = None,
    start: CellArgument = None,
    goal: CellArgument = None,
) -> MazeScenario:
    """Parse `source`, which is the text of a drawing or the bytes of an image file."""
    options = ImportOptions.from_arguments(legend, start, goal)
    if isinstance(source, str):
        return build_scenario(parse_text_grid(source), options)
    from smarts.tasks.maze.parsers.image import parse_image_grid  # Pillow is slow to import

    return build_scenario(parse_image_grid(source), options)


def build_scenario(grid: SymbolGrid, options: ImportOptions) -> MazeScenario:
    plan, params, note = map_grid_to_plan(grid, options)
    scenario = MazeScenario.from_plan(plan).changed(params)
    return replace(scenario, note=f"{note} {scenario.note}".strip())
