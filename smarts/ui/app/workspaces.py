"""The main window's tabs. No other module in this package imports a specific workspace."""

from smarts.ui.critters.workspace import CritterWorkspace
from smarts.ui.experiments.workspace import ExperimentWorkspace
from smarts.ui.maze.workspace import MazeWorkspace
from smarts.ui.session.tab import WorkspaceSpec
from smarts.ui.tasks.workspace import TaskWorkspace

# In the order of the tabs, which Ctrl+1, Ctrl+2 and so on follow. The first is shown at launch.
WORKSPACES = (
    WorkspaceSpec(("world", "critter"), "Critters", CritterWorkspace),
    WorkspaceSpec(("maze",), "Mazes", MazeWorkspace),
    WorkspaceSpec(("task",), "Tasks", TaskWorkspace),
    WorkspaceSpec(("experiment",), "Experiments", ExperimentWorkspace),
)
