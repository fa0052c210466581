"""The claims that the lessons make, and the lesson parser."""

import contextlib
import dataclasses
import itertools
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smarts import Params, World
from smarts.errors import InputError
from smarts.lessons.lesson import KEYS, Lesson, get_bundled_lesson_paths
from smarts.simulation.loader import open_file
from smarts.tasks.critters.cell_types import Texture
from smarts.tasks.critters.metrics import BUMPS, MEALS, REINFORCEMENT, RESTS, STEPS
from smarts.tasks.critters.observation import ALL_EMPTY
from smarts.tasks.maze.maze import Maze
from smarts.tasks.maze.scenario import MazeScenario
from tests.support.homework import TOML_VALUES
from tests.support.paths import ROOT

PATHS = list(get_bundled_lesson_paths().values())
DOCS = ROOT / "docs" / "lessons.md"
SEEDS = range(100, 124)
MOVE = 0
TURNS = range(1, 6)
REST = 6
EAST = 1
WEST = 3


@cache
def load_lesson(number):
    return Lesson.load(PATHS[number - 1])


def start_lesson(number, seed):
    scenario = dataclasses.replace(load_lesson(number).scenario, seed=seed)
    return (Maze if isinstance(scenario, MazeScenario) else World).from_scenario(scenario)


def assert_claims_hold(number, expected_answer, evaluate_claims, max_failures=1):
    """Assert the answer and the claims of lesson `number`.

    `evaluate_claims(simulation, steps)` follows the lesson and maps each claim to whether it held.
    Each must hold on the lesson's seed, and on all but `max_failures` of `SEEDS`.
    """
    lesson = load_lesson(number)
    assert lesson.choices[lesson.answer - 1] == expected_answer
    claims = evaluate_claims(start_lesson(number, lesson.scenario.seed), lesson.steps)
    assert [claim for claim, is_true in claims.items() if not is_true] == []
    results = [evaluate_claims(start_lesson(number, seed), lesson.steps) for seed in SEEDS]
    failures = {claim: sum(not result[claim] for result in results) for claim in claims}
    assert {claim: count for claim, count in failures.items() if count > max_failures} == {}


def get_group_totals(world):
    return np.array([curve.totals[-1] for curve in world.group_curves])


def measure_rates(world, steps):
    """Run `steps` steps. Return the rates per living critter-step in the last quarter.

    The result is indexed by [column][group].
    """
    world.step(steps - steps // 4)
    before = get_group_totals(world)
    world.step(steps // 4)
    gained = (get_group_totals(world) - before).T
    return gained / np.maximum(gained[STEPS], 1)


def list_group_members(world, group):
    return [critter for critter in world.critters if critter.group.name == group]


def query_q_values(critter, plant_sensor):
    """Return the Q-values of `critter` when it senses only a plant at `plant_sensor`."""
    textures = [Texture.PLANT if sensor == plant_sensor else Texture.EMPTY for sensor in range(6)]
    return critter.what_if(textures).outputs


def is_majority(conditions):
    return np.mean(list(conditions)) > 0.5


def test_one_update():
    def evaluate_claims(world, _):
        critter = world.critters[0]
        bumps = []
        for _ in range(2):
            critter.drive(MOVE)
            world.step()
            bumps.append((critter.last_step, critter.weights.copy()))
        (first, weights), (second, _) = bumps
        return {
            "scores start at 0": not first.outputs.any(),
            "costs 22": first.reinforcement == first.target == -22,
            "seven weights": weights[weights != 0].tolist() == pytest.approx([-1.1] * 7),
            "feels the same": (first.inputs == second.inputs).all(),
            "Q is -7.7": second.outputs[MOVE] == pytest.approx(-7.7),
            "teaches less": first.change < second.change < 0,
        }

    assert_claims_hold(1, "−7.7", evaluate_claims, max_failures=0)


def test_mosquitoes_and_mangoes():
    def evaluate_claims(maze, steps):
        maze.run_episodes(1)
        first = np.flatnonzero(maze.q[0].any(axis=1)).tolist()
        maze.step(steps)
        displayed = [
            [float(f"{q:.3g}") for q in maze.q[0, 1:4, action]] for action in (WEST, EAST)
        ]  # as in the Q table
        return {
            "starts at (0, 2)": maze.plan.start == (0, 2),
            "ends first": first in ([1], [3]),
            "settled": displayed == [[-1, 0.512, 0.64], [0.64, 0.8, 1]],
        }

    assert_claims_hold(2, "More than nothing", evaluate_claims, max_failures=0)


def test_learners_against_non_learners():
    def evaluate_claims(world, steps):
        world.step(200)
        early = [curve.strength[-1] for curve in world.group_curves]
        world.step(800)
        alive = world.alive
        meals = measure_rates(world, steps - 1000)[MEALS]
        random_totals = get_group_totals(world)[1]
        return {
            "both go downhill": max(early) < 2950,
            "slowly": alive == 10,
            "starve": not any(member.alive for member in list_group_members(world, "Random")),
            "learners live": all(member.alive for member in list_group_members(world, "Learners")),
            "once in 50 to 100": 50 < random_totals[STEPS] / random_totals[MEALS] < 100,
            "once in four": 3 < 1 / meals[0] < 5.5,
        }

    assert_claims_hold(3, "They slowly starve", evaluate_claims)


def test_explore_or_exploit():
    def evaluate_claims(world, steps):
        late_rates = measure_rates(world, steps)
        return {
            "the hasty sit": late_rates[RESTS][1] > 0.5,
            "resting looks best": is_majority(
                member.last_step.outputs.argmax() == REST
                for member in list_group_members(world, "Hasty")
            ),
            "the curious eat": late_rates[MEALS][0] > max(0.15, 2 * late_rates[MEALS][1]),
            "about 10 a step": 8 < late_rates[REINFORCEMENT][0] < 12,
            "little or nothing": late_rates[REINFORCEMENT][1] < late_rates[REINFORCEMENT][0] / 3,
            "strength hides it": min(curve.strength[-1] for curve in world.group_curves) > 2900,
        }

    assert_claims_hold(4, "Sit still", evaluate_claims)


def test_how_much_the_future_matters():
    def evaluate_claims(world, steps):
        late_rates = measure_rates(world, steps)
        impatient = list_group_members(world, "Impatient")
        turns = np.array(
            [query_q_values(member, turn)[turn] for member in impatient for turn in TURNS]
        )
        return {
            "they eat what is ahead": is_majority(
                query_q_values(member, 0).argmax() == MOVE for member in impatient
            ),
            "they avoid rocks": late_rates[BUMPS][1] < 0.005,
            "a turn is worth -2": np.abs(turns + 2).max() < 0.5,
            "they mostly rest": late_rates[RESTS][1] > 0.5,
            "they stay strong": world.group_curves[1].strength[-1] > 2500,
            "they eat little": late_rates[MEALS][1] < late_rates[MEALS][0] / 4,
            "the patient turn": is_majority(
                any(query_q_values(member, turn).argmax() == turn for turn in TURNS)
                for member in list_group_members(world, "Patient")
            ),
        }

    assert_claims_hold(5, "To turn towards a plant", evaluate_claims)


def test_a_learning_rate_too_high():
    def evaluate_claims(world, steps):
        targets = []
        for _ in range(20):
            world.step()
            targets.append([member.last_step.target for member in world.critters])
        target_ranges.append(np.ptp(targets, axis=0))
        steady, eager = (
            np.median([np.abs(member.weights).max() for member in list_group_members(world, group)])
            for group in ("Steady", "Eager")
        )
        late_rates = measure_rates(world, steps)
        last = [member.last_step.outputs for member in list_group_members(world, "Eager")]
        return {
            "wild swings": eager > 10 * steady,
            "hardly eat": late_rates[MEALS][1] < 0.01,
            "rest": late_rates[RESTS][1] > 0.9,
            "all else looks far worse": is_majority(q[:REST].max() < q[REST] - 5 for q in last),
            "the steady eat": late_rates[MEALS][0] > 0.12,
        }

    target_ranges = []
    assert_claims_hold(6, "They will hardly eat at all", evaluate_claims)
    assert target_ranges[0][load_lesson(6).select - 1] > max(400, 4 * target_ranges[0][:5].max())


def test_table_against_network():
    def evaluate_claims(world, steps):
        network, table = measure_rates(world, steps)[MEALS]
        visited = max(member.brain.visited.mean() for member in list_group_members(world, "Table"))
        ahead = is_majority(
            member.weights[MOVE, :4].argmax() == Texture.PLANT
            for member in list_group_members(world, "Network")
        )
        late = measure_rates(world, 30_000 - steps)[MEALS]
        return {
            "networks eat more": network > 2 * table,
            "plant ahead: move": ahead,
            "most rows are blank": visited < 0.25,
            "the gap closes": late[0] - late[1] < 0.6 * (network - table),
        }

    assert_claims_hold(7, "The networks", evaluate_claims)


def test_fewer_sensors():
    def evaluate_claims(world, steps):
        six, three, one = measure_rates(world, steps)[MEALS]
        return {"as much": 0.85 < three / six < 1.18, "half": 0.4 < one / six < 0.67}

    assert_claims_hold(8, "About as much", evaluate_claims)


def test_the_obstacle_course():
    def evaluate_claims(maze, _):
        first_episode_lengths.append(maze.run_episodes(1))
        changed = np.count_nonzero(maze.q)
        maze.run_episodes(2)
        return {
            "just one": changed == 1,
            "spreads": np.count_nonzero(maze.q) > 1,
            "shortest": maze.train() and maze.path_length == maze.shortest_length == 41,
            "no shorter": maze.run_episodes(5) > 5 * 10 * 41,
            "0.129": round(maze.q_optimal[maze.plan.start].max(), 3) == 0.129,
            "readable": maze.q[maze.q > 0].min() > 0.01,
        }

    first_episode_lengths = []
    assert_claims_hold(9, "Just one", evaluate_claims, max_failures=0)
    assert is_majority(steps > 2000 for steps in first_episode_lengths)


def test_value_iteration():
    maze = start_lesson(11, 1)
    at_start = [maze.solve(load_lesson(11).plan, count)[maze.plan.start] for count in range(7)]
    assert load_lesson(11).choices[load_lesson(11).answer - 1] == "Still 0"
    assert at_start[:6] == [0] * 6
    assert (at_start[6] > 0, maze.shortest_length) == (True, 5)
    assert maze.solve(iterations=2)[0, 2] == pytest.approx(0.8 * 0.9 * 1)
    assert round(maze.solve()[maze.plan.start], 3) == 0.491


def test_planning_with_a_model():
    def evaluate_claims(maze, _):
        without_planning = maze.restarted(maze.params.changed({"planning_steps": 0}))
        maze.run_episodes(1)
        second_episode_length = maze.run_episodes(1)
        without_planning.run_episodes(2)
        return {
            "all over": np.count_nonzero(maze.values) > 20,
            "two moves": np.count_nonzero(without_planning.q) == 2,
            "hundreds of times": 50 * second_episode_length > 500,
        }

    assert_claims_hold(12, "Moves all over the maze", evaluate_claims)


def test_maximisation_bias():
    def evaluate_claims(maze, _):
        double = maze.restarted(maze.params.changed({"update": "double-q"}))
        for variant in (maze, double):
            variant.step(load_lesson(13).steps)
        return {
            "1.43": round(maze.q_optimal[maze.plan.start].max(), 2) == 1.43,
            "twenty times": 22 < maze.values[maze.plan.start] < 42,
            "the bias goes": abs(double.values[maze.plan.start] - 1.43) < 7,
        }

    assert_claims_hold(13, "Far more", evaluate_claims)


def test_the_cliff():
    def measure_episode_cost(maze, steps):
        maze.step(steps // 2)
        agent = maze.state.agent[0]
        episodes = maze.episodes
        reward = float(agent.ended_at_reward)
        maze.step(steps // 2)
        return (reward - agent.ended_at_reward) / (maze.episodes - episodes)

    def evaluate_claims(maze, steps):
        q_learning_cost = measure_episode_cost(maze, steps)
        q_learning_path_length = maze.path_length
        maze.params = maze.params.changed({"update": "sarsa"})
        sarsa_cost = measure_episode_cost(maze, steps)
        return {
            "13 moves": q_learning_path_length == 13,
            "about 50": 43 < q_learning_cost < 57,
            "a longer path": (maze.path_length or 0) > 13,
            "half as much": 0.35 < sarsa_cost / q_learning_cost < 0.6,
        }

    assert_claims_hold(10, "SARSA, by a longer path", evaluate_claims)


def test_exclusive_or():
    def should_eat(critter, food, night):
        return critter.what_if([food, *ALL_EMPTY[1:]], night=night).outputs.argmax() == MOVE

    def evaluate_diet(critter):
        """Return whether `critter` eats the nutritious food by day, and at night."""
        return should_eat(critter, Texture.PLANT, False), should_eat(critter, Texture.BERRY, True)

    def has_a_unit_for_a_pair(critter):
        activations = [
            critter.what_if([food, *ALL_EMPTY[1:]], night=night).hidden
            for food, night in itertools.product((Texture.BERRY, Texture.PLANT), (True, False))
        ]
        weaker, strongest = np.sort(activations, axis=0)[-2:]
        return ((strongest > 0.2) & (strongest > 2 * weaker)).any()

    def evaluate_claims(world, steps):
        world.step(9)
        was_day = not world.night
        world.step()
        night_falls = was_day and world.night
        linear, hidden = measure_rates(world, steps)[REINFORCEMENT]
        return {
            "night falls": night_falls,
            "nobody starves": world.alive == 10,
            "9 or 10": 8.5 < hidden < 10.5,
            "about 3": 2.5 < linear < 4,
            "day or night": is_majority(
                sum(evaluate_diet(member)) == 1 for member in list_group_members(world, "Linear")
            ),
            "both": is_majority(
                all(evaluate_diet(member)) for member in list_group_members(world, "Hidden")
            ),
            "pairs": is_majority(map(has_a_unit_for_a_pair, list_group_members(world, "Hidden"))),
            "no warning": world.diagnosis() is None,
        }

    assert_claims_hold(14, "Hidden, by far", evaluate_claims)


def test_seeing_further():
    def query_move_value(critter, seen):
        return critter.what_if(ALL_EMPTY, [seen, *ALL_EMPTY[1:]]).outputs[MOVE]

    def evaluate_claims(world, steps):
        feel, see = measure_rates(world, steps)[MEALS]
        sighted = list_group_members(world, "See")
        textures = []
        for _ in range(20):
            world.step(5)
            textures += [
                Texture.PLANT in member.textures for member in world.critters if member.alive
            ]
        return {
            "half the plants": 2 * world.params.plants == Params().plants,
            "43 and 25": [group.shape.input_count for group in world.groups] == [25, 43],
            "sight wins": see > 1.25 * feel,
            "often no plant": np.mean(textures) < 0.5,
            "worth more": is_majority(
                query_move_value(member, Texture.PLANT)
                > query_move_value(member, Texture.EMPTY) + 5
                for member in sighted
            ),
        }

    assert_claims_hold(15, "Those that see", evaluate_claims)


def has_learned(critter):
    return (critter.weights - critter.genes).any()


def test_evolution_against_learning():
    def evaluate_claims(world, steps):
        world.step(world.steps_to_next_generation)
        critter = world.critters[20]
        is_newborn = critter.age == 0 and critter.birth.mutated.any()
        first = get_group_totals(world)[1]
        early = measure_rates(world, 3900)[MEALS]
        learn, evolve = measure_rates(world, steps - 3900)[MEALS]
        world.step(50)
        return {
            "a newborn": is_newborn,
            "about 0.25": 0.2 < early[0] < 0.3,
            "learners sooner": early[0] > 1.5 * early[1],
            "both get there": evolve > max(0.08, 3 * first[MEALS] / first[STEPS]),
            "still behind": evolve < learn,
            "born with it": critter.genes.any()
            and not any(map(has_learned, list_group_members(world, "Evolve"))),
        }

    assert_claims_hold(16, "Both, but the learners sooner", evaluate_claims)


def test_learning_helps_evolution():
    def evaluate_claims(world, steps):
        evolve, both, learn = measure_rates(world, steps)[MEALS]
        critter = world.critters[40]
        blank = []
        for step_count in (0, 10, 190):
            world.step(step_count)
            blank.append(not has_learned(critter))
        return {
            "near 0.01": 0.004 < learn < 0.016,
            "its genes never change": not any(
                member.genes.any() for member in list_group_members(world, "Learn")
            ),
            "beats both together": both > evolve + learn,
            "nothing is inherited": blank == [True, False, True],
        }

    assert_claims_hold(17, "Better than either", evaluate_claims)


def test_the_status_line_advises_against_no_lessons_own_settings():
    for number in range(1, len(PATHS) + 1):
        lesson = load_lesson(number)
        if lesson.diagnosis and lesson.run:
            run = start_lesson(number, lesson.scenario.seed)
            for _ in range(10):
                run.step(lesson.steps // 10)
                assert run.diagnosis() is None, lesson.title


def test_steps_are_numbered_and_no_sentence_is_broken_across_lines():
    for number in range(1, len(PATHS) + 1):
        lesson = load_lesson(number)
        steps = re.findall(r"^(\d)\. ", lesson.watch, re.MULTILINE)
        assert lesson.topic
        assert steps == list("123456789"[: max(2, len(steps))])
        for text in (lesson.predict, lesson.watch, lesson.explain):
            assert not re.search(r".\n(?!\n|\d\. )", text), lesson.title


# The parser.

MINIMAL_LESSON = '[lesson]\ntitle = "T"\npredict = "P"\nwatch = "W"\nexplain = "E"\n'


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("lessons") / "week3.toml"


def load_lesson_text(path, text):
    path.write_text(text, encoding="utf-8")
    return Lesson.load(path)


def test_the_docs_list_every_lesson_and_every_key():
    page = DOCS.read_text(encoding="utf-8")
    assert re.findall(r"^\| \d+ \| (.+?) \|", page, re.MULTILINE) == list(
        get_bundled_lesson_paths()
    )
    assert [key for key in KEYS if f"`{key}`" not in page] == []


def test_the_example_in_the_docs_opens_and_is_true(path):
    (example,) = re.findall(r"```toml\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)
    path.write_text(example, encoding="utf-8")
    poison = open_file(path)
    assert (poison.title, poison.answer, poison.select, poison.steps) == ("Poison", 2, 1, 3000)
    for seed in (poison.scenario.seed, *SEEDS[:10]):
        assert measure_rates(World(poison.scenario.params, seed), poison.steps)[RESTS][0] > 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed = 1", "needs a table headed [lesson]"),
        ("lesson = 1", "needs a table headed [lesson]"),
        (MINIMAL_LESSON.replace('title = "T"', ""), 'needs title = "…"'),
        (MINIMAL_LESSON.replace('"W"', '" "'), 'needs watch = "…"'),
        (MINIMAL_LESSON.replace('"P"', "3"), "predict must be text"),
        (MINIMAL_LESSON.replace('"T"', f'"{"T" * 61}"'), "1 to 60 characters"),
        (MINIMAL_LESSON + "anser = 1", "Did you mean answer?"),
        (MINIMAL_LESSON + "seed = 1", "move it above [lesson]"),
        (MINIMAL_LESSON + "Learning-Rate = 1", "move it above [lesson]"),
        (MINIMAL_LESSON + "answer = 1", "one of the choices, but this lesson has none"),
        (MINIMAL_LESSON + 'choices = ["A", "B"]\nanswer = 3', "from 1 to 2"),
        (MINIMAL_LESSON + 'choices = "A"', "choices must be a list"),
        (MINIMAL_LESSON + 'choices = ["A", ""]', "Each of the choices must be text"),
        (MINIMAL_LESSON + 'plots = ["A", "B", "C", "D"]', "at most 3"),
        (MINIMAL_LESSON + "select = 11", "from 1 to 10"),
        (MINIMAL_LESSON + "steps = 0", "steps must be a whole number"),
        (MINIMAL_LESSON + "drive = true", "Add select = 1"),
        ('maze = "S$"\n' + MINIMAL_LESSON + "select = 1", "one of the critters"),
        ("plants = -1\n" + MINIMAL_LESSON, "Plants must be"),
    ],
)
def test_an_error_names_its_file(path, text, message):
    with pytest.raises(InputError, match=rf"week3\.toml.*{re.escape(message)}"):
        load_lesson_text(path, text)


@settings(max_examples=80)
@given(st.sampled_from(KEYS), TOML_VALUES, st.sampled_from([{}, {"maze": "S$"}]))
def test_any_value_is_read_or_refused(key, value, scenario):
    table = dict.fromkeys(("title", "predict", "watch", "explain"), "x") | {"choices": ["a", "b"]}
    with contextlib.suppress(InputError):
        lesson = Lesson.from_dict(scenario | {"lesson": table | {key: value}})
        assert lesson.answer in (None, 1, 2)
        assert type(lesson.steps) is type(lesson.speed) is int


@settings(max_examples=100)
@given(st.sampled_from(PATHS), st.integers(0, 2000), st.integers(0, 30), st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused(path, original, offset, cut_length, junk):
    data = Path(original).read_bytes()
    offset %= len(data)
    path.write_bytes(data[:offset] + junk + data[offset + cut_length :])
    try:
        Lesson.load(path)
    except InputError as error:
        assert path.name in str(error)  # noqa: PT017
