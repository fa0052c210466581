"""Parameters as a set: defaults, names, groups and limits."""

import json

import pytest

from smarts import Group, InputError, Params
from tests.support.worlds import MIXED


def test_default_values():
    assert Params() == Params(
        **dict.fromkeys(["width", "height", "bump_punishment"], 20),
        **dict.fromkeys(["move_punishment", "turn_punishment"], 2),
        critters=10,
        plants=60,
        rocks=40,
        eating_reward=50,
        learning_rate=0.05,
        discount_rate=0.9,
        exploitation_rate=0.0003,
    )


@pytest.mark.parametrize("name", ["learning_rate", "Learning rate", "learning-rate", "η", "eta"])
def test_a_parameter_has_several_aliases(name):
    assert Params().changed({name: "0,2"}) == Params(learning_rate=0.2)


def test_a_group_inherits_values_that_it_does_not_override():
    params = Params(groups=[Group("A", 2), Group("B", 3, learning_rate=0, frozen=False)])
    params = params.changed({"learning_rate": 0.2, "frozen": True, "a.count": 4})
    actual = [(group.count, group.learning_rate, group.frozen) for group in params.all_groups]
    assert actual == [(4, 0.2, True), (3, 0, False)]
    assert params.critters == 7


def test_contents_may_not_exceed_the_cell_count():
    assert Params(rocks=330).rocks == 330
    with pytest.raises(InputError, match=r"add up to 401, .* only 400 cells"):
        Params(rocks=331)


@pytest.mark.parametrize(
    ("params", "change", "message"),
    [
        (Params(), {"lerning_rate": 1}, "Did you mean learning_rate"),
        (Params(), {"bump": 1}, "Did you mean bump_punishment"),
        (Params(), {"zzz": 1}, "Choose from: width, height"),
        (Params(), {"gamma": 1, "discount_rate": 0}, "discount_rate is given twice"),
        (Params(), {"Table.count": 1}, "has no groups"),
        (Params(width=100), {"memory": "table", "critters": 1000}, "fewer tables"),
        (MIXED, {"Tabel.count": 1}, "Did you mean table"),
        (MIXED, {"Table.sensors": 0}, "from 1 to 6"),
        (MIXED, {"Table.name": "plain"}, "Two groups are called"),
        (MIXED, {"critters": 3}, "Change a group's count instead"),
    ],
)
def test_an_invalid_change_gives_the_reason(params, change, message):
    with pytest.raises(InputError, match=message):
        params.changed(change)


@pytest.mark.parametrize("params", [Params(exploitation_rate=1e-7), MIXED])
def test_parameters_round_trip_through_json(params):
    assert Params.from_dict(json.loads(json.dumps(params.as_dict()))) == params
