"""`smarts compile --all` leaves nothing for the window or a command to compile."""

import json

from tests.support.subprocesses import run_python

# Records each compiled entry point that is created, and each that is called. The loops, which are
# slow to compile and go through `call_unchecked`, run interpreted.
SPY_SCRIPT = """if True:
    import json, numpy, pkgutil, importlib, smarts
    from smarts._jit import compiled

    created, called = [], []
    init, call = compiled.__init__, compiled.__call__
    compiled.__init__ = lambda self, *a, **k: created.append(self) or init(self, *a, **k)
    compiled.__call__ = lambda self, *a: called.append(self) or call(self, *a)
    compiled.call_unchecked = lambda self, *a: called.append(self) or self.function(*a)
    for package in "agents", "approximators", "evolution", "params", "simulation", "tasks":
        path = importlib.import_module(f"smarts.{package}").__path__
        for module in pkgutil.walk_packages(path, f"smarts.{package}."):
            importlib.import_module(module.name)

    from smarts.cli import main
    with numpy.errstate(over="ignore"):
        assert main(["compile", "--all"]) == 0
    print(json.dumps([[entry._name, entry in called] for entry in created]))
"""
ONLY_FOR_ENVIRONMENTS = {"_run_turn", "encode_observation"}  # installers omit smarts.envs


def test_every_entry_point_is_compiled():
    entries = json.loads(run_python(SPY_SCRIPT))
    uncalled = {name.split(".")[4] for name, was_called in entries if not was_called}
    assert uncalled == ONLY_FOR_ENVIRONMENTS
    # Two encoders, two approximators, and with or without evolution.
    assert sum(".critters.engine._run_steps.callbacks" in name for name, _ in entries) == 2 * 2 * 2
    maze_agents = {name.split(".")[-1] for name, _ in entries if ".run_episodes.maze." in name}
    assert maze_agents == {"AnyStatelessAgent", "DoubleQ", "MonteCarlo", "DynaQ", "CallbackAgent"}
