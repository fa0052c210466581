"""Lists of values, limits and validation errors."""

import pytest

from smarts import Group, InputError, Params
from smarts.experiments.experiment import Experiment
from smarts.experiments.sweep import resolve_scenario

GROUPS = Params(groups=[Group(name="A", count=3), Group(name="B", count=2, learning_rate=0.1)])


def create_experiment(vary, base=None, **options):
    return Experiment(resolve_scenario(base), vary, **options)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        *(
            ("learning_rate", text, (0.1, 0.2, 0.3))
            for text in (
                *("0.1,0.2,0.3", "0.1,0.2, 0.3,", "0.1 0.2 0.3", "0.1 , 0.2 , 0.3"),
                *("0,1;0,2;0,3", "0,1, 0,2, 0,3", "0.1:0.3:3", "0,1:0,3:3"),
            )
        ),
        ("learning_rate", "0.001:1:4:log", (0.001, 0.01, 0.1, 1)),
        ("discount_rate", "0.9999:0.99999:3:log", (0.9999, pytest.approx(0.999945), 0.99999)),
        ("plants", "10,50, 100", (10, 50, 100)),
        ("eating_reward", "10, 50, 100", (10, 50, 100)),
        ("eating_reward", "10,50; 100", (10.5, 100)),
        ("update", "Q learning, SARSA", ("q-learning", "sarsa")),
        ("sensors", "1:3:9", (1, 2, 3)),
        ("height", "20:26:5", (20, 22, 24, 26)),
        ("frozen", "false,true", (False, True)),
    ],
)
def test_value_lists_are_parsed(name, text, expected):
    assert create_experiment({name: text}).vary == {name: expected}


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ({"eta": "0,1,0,2"}, {}, "semicolons"),
        ({"eta": "0,05"}, {}, "decimal comma"),
        ({"eating_reward": "10,50, 100"}, {}, r"mean “10 \| 50 \| 100” or “10.5 \| 100”"),
        ({"eating_reward": "10, 50,100"}, {}, "semicolons"),
        ({"eating_reward": "10,50 100"}, {}, "could mean"),
        ({"eating_reward": "10,50, 50"}, {}, "could mean"),
        ({"half_age": "1 500, 2 600"}, {}, "could mean"),
        ({"eta": ""}, {}, "at least one"),
        ({"eta": 0.1}, {}, "list"),
        ({"eta": "0:1:3:log"}, {}, "above 0"),
        ({"eta": "0:1"}, {}, "FROM:TO:COUNT"),
        ({"eta": "0", "learning_rate": "1"}, {}, "twice"),
        ({"plants": "1,500"}, {}, "plants = 500.*400 cells"),
        ({"epsilon": "0,1"}, {}, "no effect"),
        ({"critters": "1,2"}, {"base": GROUPS}, "group's count"),
        ({"eta": "0,1", "A.eta": "0,1"}, {"base": GROUPS}, "its own"),
        ({"eta": "0:1:1001"}, {}, "1,000"),
        ({"eta": "0:1:50", "gamma": "0:1:51"}, {}, "2,550 settings"),
        ({"eta": "0,1"}, {"repeats": 50_001}, "100,002 runs"),
        ({}, {"base": GROUPS, "repeats": 50_001}, "limit is 50,000"),
        ({}, {"repeats": 100_000, "steps": 10**6}, "decisions"),
        (dict.fromkeys(["eta", "gamma", "rocks", "plants", "sensors"], "1"), {}, "At most 4"),
    ],
)
def test_invalid_definitions_are_rejected(vary, options, message):
    with pytest.raises(InputError, match=message):
        create_experiment(vary, **options)


def test_the_largest_experiment_has_no_seed_twice():
    experiment = create_experiment({"eta": "0,1"}, repeats=50_000, seed=1)
    assert len(set(map(experiment.get_run_seed, range(len(experiment))))) == 100_000
    assert create_experiment({}, seed=2).get_run_seed(0) != experiment.get_run_seed(0)


@pytest.mark.parametrize(("names", "expected"), [("A", "η = 0.1"), ("AB", "A η = 0.1")])
def test_a_label_names_the_group_only_where_there_are_several(names, expected):
    params = Params(groups=[Group(name, 1) for name in names])
    assert create_experiment({"A.learning_rate": [0.1]}, params).format_setting(0) == expected
