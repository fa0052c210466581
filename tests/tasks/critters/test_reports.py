"""CSV exports, read back as another program would."""

import csv

from smarts import Group, Params, World
from smarts.storage.csv_export import write_csv
from smarts.tasks.critters.reports import build_curve_table, build_weight_table
from tests.support.worlds import MIXED


def round_trip_csv(directory, table):
    write_csv(directory / "a.csv", table)
    with (directory / "a.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_weights_can_be_rebuilt_exactly(tmp_path):
    world = World(MIXED, 1)
    world.step(200)
    rebuilt = [0 * critter.weights for critter in world.critters]
    rows = round_trip_csv(tmp_path, build_weight_table(world))
    for row in rows:
        values = [float(value) for value in list(row.values())[4:]]
        rebuilt[int(row["critter"]) - 1][:, int(row["input"])] = values
    assert [weights.tolist() for weights in rebuilt] == [
        critter.weights.tolist() for critter in world.critters
    ]
    assert [rows[input_index]["input_name"] for input_index in (1, 24)] == ["plant ahead", "bias"]


def test_each_group_has_its_curve_and_the_dead_have_no_rates(tmp_path):
    groups = [Group("Learners", 3), Group("Doomed", 2, learning_rate=0)]
    world = World(Params(groups=groups), 1)
    world.step(5000)
    rows = round_trip_csv(tmp_path, build_curve_table(world))
    for name in ("Learners", "Doomed"):
        critter_steps = sum(int(row["critter_steps"]) for row in rows if row["group"] == name)
        assert critter_steps == sum(
            critter.age for critter in world.critters if critter.group.name == name
        )
    assert list(rows[-1].values()) == ["5000", "Doomed", "0", "", "0", "", "", "", ""]


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)"]
    text_names = ['a, "b"; γ']
    world = World(Params(groups=[Group(name, 1) for name in formulas + text_names]), 1)
    world.step(5)
    for build_table in (build_curve_table, build_weight_table):
        names = {row["group"] for row in round_trip_csv(tmp_path, build_table(world))}
        assert names == {*text_names, *(f"'{name}" for name in formulas)}
