"""Files name their columns, so they open with some missing, added or in another order."""

import json

import pytest

from smarts import InputError, Results, World
from smarts.experiments.sweep import complete_runs
from smarts.simulation.loader import open_file
from tests.support import maze_reference, worlds
from tests.support.archives import read_members, rewrite_archive
from tests.support.paths import SAMPLES

RUNS = [SAMPLES / "world-2.smarts", SAMPLES / "maze-2.smarts"]
EXPERIMENTS = [SAMPLES / "experiment-2.smarts", SAMPLES / "maze-experiment-2.smarts"]
BOTH_RUNS = pytest.mark.parametrize("sample", RUNS, ids=["world", "maze"])
BOTH_EXPERIMENTS = pytest.mark.parametrize("sample", EXPERIMENTS, ids=["world", "maze"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "other.smarts"


def capture_state(model):
    if isinstance(model, World):
        return worlds.capture_full_state(model)
    return maze_reference.capture_maze_state(model)


def assert_same_run(first, second, step_counts=(0, 1, 50)):
    for steps in step_counts:
        assert first.step(steps) == second.step(steps)
        assert capture_state(first) == capture_state(second)


def read_column_lists(sample):
    return json.loads(read_members(sample)["smarts.json"])["columns"]


def remove_columns(source, path, *columns):
    with rewrite_archive(source, path) as (record, members):
        for column in columns:
            table, name = column.split("/")
            del record["columns"][table][name], members[column]


@BOTH_RUNS
def test_a_missing_column_takes_its_default_which_need_not_be_zero(sample, path):
    model = open_file(sample)
    if isinstance(model, World):
        model.critters[0].drive(3)
        columns = "bodies/command", "bodies/alive", "bodies/removed", "bodies/diverged"
    else:
        model.drive(next(filter(model.is_action_allowed, range(4))))
        columns = "agent/command", "agent/diverged"
    model.save(path)
    remove_columns(path, path, *columns)
    assert_same_run(open_file(path), open_file(sample))  # no forced action, and still alive


@BOTH_RUNS
def test_a_run_opens_without_any_one_column_of_its_last_step(sample, path):
    complete = open_file(sample)
    complete.step(3)
    for name in read_column_lists(sample)["last"]:
        remove_columns(sample, path, f"last/{name}")
        model = open_file(path)
        capture_state(model)
        model.step(3)
        assert capture_state(model) == capture_state(complete), name


@BOTH_RUNS
def test_a_listed_column_without_a_member_is_corruption(sample, path):
    with rewrite_archive(sample, path) as (_, members):
        del members["last/target"]
    with pytest.raises(InputError, match=r"damaged \(last/target"):
        open_file(path)


@BOTH_RUNS
def test_an_unknown_column_and_another_order_of_columns_change_nothing(sample, path):
    open_file(sample).save(path)  # which adds the columns that are newer than the sample
    with rewrite_archive(path, path) as (record, members):
        for table, columns in record["columns"].items():
            record["columns"][table] = {"mood": [], **dict(reversed(columns.items()))}
            members[f"{table}/mood"] = b"\7" * 8
    assert_same_run(open_file(path), open_file(sample))


@BOTH_RUNS
def test_a_renamed_column_is_refused_and_not_replaced_by_its_default(sample, path):
    with rewrite_archive(sample, path) as (record, members):
        columns = record["columns"]["last"]
        columns["payoff"] = columns.pop("reinforcement")
        members["last/payoff"] = members.pop("last/reinforcement")
    with pytest.raises(InputError, match=r"table last has the unknown column .payoff., and lacks"):
        open_file(path)


@BOTH_RUNS
def test_reordered_enumeration_names_keep_their_meaning(sample, path):
    with rewrite_archive(sample, path) as (record, members):
        enumerations = {
            column: names for column, names in record["columns"]["last"].items() if names
        }
        assert enumerations.keys() == {"update", "exploration", "next_exploration"}
        for column, names in enumerations.items():
            record["columns"]["last"][column] = reordered = ["unused", *reversed(names)]
            member = f"last/{column}"
            members[member] = bytes(reordered.index(names[code]) for code in members[member])
    assert_same_run(open_file(path), open_file(sample))


def get_result_tables(results, without=None):
    rows = [
        {name: value for name, value in row.items() if name != without} for row in results.rows()
    ]
    curve_name = without and without.removeprefix("late_").removeprefix("final_")
    dropped = curve_name if without in results.curves else None
    return rows, [
        row for row in results.build_curve_table().rows if dropped is None or dropped not in row
    ]


@BOTH_EXPERIMENTS
def test_an_experiment_opens_without_any_one_metric(sample, path):
    complete = Results.load(sample)
    column_lists = read_column_lists(sample)
    for name in [*column_lists["totals"], *column_lists["outcomes"]]:
        remove_columns(
            sample,
            path,
            *(f"{table}/{name}" for table in column_lists if name in column_lists[table]),
        )
        results = Results.load(path)
        assert name not in results.rows()[0]  # rather than shown as 0
        assert get_result_tables(results) == get_result_tables(complete, without=name)
        assert results.diagnosis() is None


@BOTH_EXPERIMENTS
def test_an_unfinished_experiment_that_lacks_a_metric_can_be_completed(sample, path):
    complete = Results.load(sample)
    name = next(iter(complete.curves))
    Results(complete.experiment).save(path)
    remove_columns(path, path, f"outcomes/{name}", f"curves/{name}")
    complete_runs(Results.load(path)).save(path)
    assert get_result_tables(Results.load(path)) == get_result_tables(
        complete_runs(Results(complete.experiment)), without=name
    )
    with pytest.raises(InputError, match="Unknown measure"):
        Results.load(path).outcome(name)


@BOTH_EXPERIMENTS
def test_an_experiment_opens_with_an_unknown_metric(sample, path):
    with rewrite_archive(sample, path) as (record, members):
        for table, columns in record["columns"].items():
            members[f"{table}/mood"] = members[f"{table}/{next(iter(columns))}"]
            record["columns"][table] = {"mood": [], **columns}
    assert get_result_tables(Results.load(path)) == get_result_tables(Results.load(sample))
