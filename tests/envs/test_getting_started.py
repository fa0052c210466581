import importlib
import re
import runpy
import sys

import pytest

import smarts.envs
from tests.support.paths import ROOT

DOCS_PAGE = ROOT / "docs" / "environments.md"


def test_the_agent_in_the_docs_learns_to_eat():
    (example,) = re.findall(
        r"```python\n(.*?)```", DOCS_PAGE.read_text(encoding="utf-8"), re.DOTALL
    )
    namespace = {}
    exec(example, namespace)
    meals = namespace["meals"]
    assert meals[0] < 40, "a random walker eats about 14 times in 1,000 steps"
    assert sum(meals[-8:]) / 8 > 200, "a sensible fixed policy eats about 314 times"


def test_without_the_extra_the_import_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    monkeypatch.delitem(sys.modules, "smarts.envs", raising=False)
    with pytest.raises(ImportError, match=r'gymnasium is not installed.*pip install "\.\[envs\]"'):
        importlib.import_module("smarts.envs")


@pytest.mark.parametrize(("minor", "remedy"), [(14, "pip install"), (15, "support Python 3.15")])
def test_without_pettingzoo_only_its_environments_are_missing(monkeypatch, minor, remedy):
    registered = []
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    monkeypatch.setattr("gymnasium.register", lambda name, *_, **__: registered.append(name))
    namespace = runpy.run_path(smarts.envs.__file__)
    assert registered == ["Smarts/Critter-v0", "Smarts/Maze-v0"]
    for name in ("env", "parallel_env"):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "version_info", (3, minor))
            with pytest.raises(ModuleNotFoundError, match=f"need PettingZoo.*{remedy}"):
                namespace[name](critters=2)
