"""The list of tasks that `smarts.Task` runs. The first is the default."""

from smarts.errors import make_unknown_name_error, require_type
from smarts.params.settings import normalize_name
from smarts.tasks.bandit import BANDIT
from smarts.tasks.generic.definition import TaskDefinition

TASKS = {definition.name: definition for definition in (BANDIT,)}
DEFAULT_TASK = next(iter(TASKS))


def get_definition(raw_name: str) -> TaskDefinition:
    name = normalize_name(require_type(raw_name, str)).replace("_", "-")
    if name not in TASKS:
        raise make_unknown_name_error("task", raw_name, TASKS)
    return TASKS[name]
