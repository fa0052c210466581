"""The architecture page's two recipes, followed in a copy of the package."""

import re
import shutil
import textwrap

from tests.support.paths import ROOT
from tests.support.subprocesses import run_python

CHECKS = """
import pytest
from smarts.agents.registry import AGENTS

test_the_next_value_is_the_mean_of_sample_and_expectation()
test_q_converges_to_the_negative_distance()
for update in AGENTS:
    task = smarts.Task("corridor", seed=1, length=4, update=update, episode_limit=5)
    task.step(40)
    task.save("run.smarts")
    reopened = smarts.Task.load("run.smarts")
    assert 3 * 20 <= task.run_episodes(21) == reopened.run_episodes(21) <= 5 * 21
    assert (task.q == reopened.q).all()
    assert (task.q[:3, 1] < 0).all(), update

vars(task)["state"] = task.state._replace(dynamics=task.state.dynamics._replace(length=9))
with pytest.raises(IndexError, match="count_observations"):
    task.step(100)
print("passed")
"""


def list_examples(heading):
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    section = page.partition(f"\n## {heading}\n")[2].partition("\n#")[0]
    return [textwrap.dedent(code) for code in re.findall(r"```python\n(.*?) *```", section, re.S)]


def add_to_registry(path, import_line, last_entry, new_entry):
    source = path.read_text("utf-8").replace("\nfrom smarts", f"\n{import_line}\nfrom smarts", 1)
    assert source.count(last_entry) == 1
    path.write_text(source.replace(last_entry, f"{last_entry} {new_entry},"), "utf-8")


def test_an_agent_and_a_task_each_take_one_file_and_a_registry_entry(tmp_path):
    package = shutil.copytree(ROOT / "smarts", tmp_path / "smarts")
    agent_source, agent_test = list_examples("Adding an agent")
    task_source, task_test = list_examples("Adding a task")
    (package / "agents" / "q_sigma.py").write_text(agent_source, "utf-8")
    (package / "tasks" / "corridor.py").write_text(task_source, "utf-8")
    add_to_registry(
        package / "agents" / "registry.py",
        "from smarts.agents import q_sigma",
        "monte_carlo.SPEC,",
        "q_sigma.SPEC",
    )
    add_to_registry(
        package / "tasks" / "registry.py",
        "from smarts.tasks.corridor import CORRIDOR",
        "(BANDIT,",
        "CORRIDOR",
    )
    code = agent_test + task_test + CHECKS
    environment = {"PYTHONPATH": str(ROOT), "PYTHONWARNINGS": "ignore::RuntimeWarning"}
    assert run_python(code, tmp_path, NUMBA_DISABLE_JIT="1", **environment) == "passed"
