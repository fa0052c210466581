"""Comparing the runs of tasks."""


def capture_task_state(task):
    """Return all that `task` shows of its run, as plain values that compare exactly."""
    curves = task.curves
    last_step = vars(task.last_step) if task.last_step else {}
    arrays = {
        "q": task.q,
        "q_optimal": task.q_optimal,
        "counts": task.counts,
        "rng": task.state.rng,
        "sample_steps": curves.steps,
        "by_episode": curves.by_episode,
        **{f"by_step/{name}": totals for name, totals in curves.by_step.items()},
    }
    return {
        "run": (task.name, task.seed, task.steps, task.episodes, task.params, task.changes),
        **{name: array.tolist() for name, array in arrays.items()},
        "last_step": {
            name: value.tolist() if hasattr(value, "tolist") else value
            for name, value in last_step.items()
        },
    }


def change_params(task, **changes):
    task.params = task.params.changed(changes)
