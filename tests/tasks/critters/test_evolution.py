"""Evolution, against a reference implementation, independent results, and its invariants."""

import math
from dataclasses import replace

import numpy as np
import pytest

from smarts import Brain, Group, InputError, Learner, Params, Texture, Timeline, World, sweep
from smarts.cli import main
from smarts.tasks.critters.reports import build_generation_table
from tests.regression.runs import SAMPLES, hash_values
from tests.support.worlds import RICH, SMALL, assert_consistent, capture_full_state

LARGE_WORLD = Params(
    critters=40,
    width=40,
    height=40,
    plants=240,
    rocks=160,
    generation_length=100,
    choice="epsilon",
    epsilon=0.05,
)
EVOLVING = RICH.changed(
    {"Layers.generation_length": 15, "Table.generation_length": 20, "choice": "epsilon"}
)


class ReferenceRng:
    """SplitMix64, in Python integers."""

    def __init__(self, state):
        self.state = int(state)

    def draw_uniform(self):
        self.state = bits = (self.state + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return ((bits ^ bits >> 31) >> 11) / 2**53

    def draw_normal(self):
        while True:
            x, y = 2 * self.draw_uniform() - 1, 2 * self.draw_uniform() - 1
            square = x * x + y * y
            if 0 < square < 1:
                return x * math.sqrt(-2 * math.log(square) / square)


def iter_reference_births(parents, fitness, params, rng):
    """Yield each child's genes as [action, input], and their sources. Draws cover rows of eight."""
    for _ in parents:
        entrants = [
            [int(rng.draw_uniform() * len(parents)) for _ in range(params.tournament)]
            for _ in range(2)
        ]
        first, second = (max(indices, key=fitness.__getitem__) for indices in entrants)
        crossover_draws, mutation_draws = (
            np.reshape([rng.draw_uniform() for _ in range(200)], (25, 8))[:, :7].T for _ in range(2)
        )
        child = np.where(crossover_draws < 0.5, parents[second], parents[first])
        for input_index, action in np.argwhere(params.mutation_rate > mutation_draws.T):
            child[action, input_index] += params.mutation_size * rng.draw_normal()
        yield (
            child,
            entrants,
            (first, second),
            crossover_draws < 0.5,
            mutation_draws < params.mutation_rate,
        )


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"inherits": "learned", "tournament": 2},
        {"fitness": "reinforcement", "mutation_rate": 0.5, "mutation_size": 2},
    ],
)
def test_selection_crossover_and_mutation_match_the_reference(changes):
    params = replace(SMALL, generation_length=30, choice="epsilon", **changes)
    world = World(params, seed=1)
    for generation in range(1, 5):
        fitness = np.zeros(5)
        for step in range(30):
            if step == 29:  # a clone that does not reproduce gives this generation's final state
                clone = world.copy()
                clone.params = params.changed({"generation_length": 10**6})
                clone.step()
            world.step()
            stepped_world = clone if step == 29 else world
            rewards = np.array(
                [critter.last_step.reinforcement for critter in stepped_world.critters]
            )
            fitness += rewards > 0 if params.fitness == "meals" else rewards
        genes = [critter.genes for critter in clone.critters]
        positions = [critter.position for critter in clone.critters]
        parents = (
            [critter.weights for critter in clone.critters] if "inherits" in changes else genes
        )
        expected_births = iter_reference_births(
            parents, fitness, params, ReferenceRng(clone.state.rng[0])
        )
        for critter, (child, entrants, winners, from_second, mutated) in zip(
            world.critters, expected_births, strict=True
        ):
            birth = critter.birth
            assert critter.genes == pytest.approx(child, rel=1e-12)
            assert critter.weights.tolist() == critter.genes.tolist()
            assert (critter.age, critter.strength, critter.fitness, critter.position) == (
                0,
                3000,
                0,
                positions[critter.index],
            )
            assert (birth.from_second.tolist(), birth.mutated.tolist()) == (
                from_second.tolist(),
                mutated.tolist(),
            )
            for parent, entrant_indices, winner in zip(
                birth.parents, entrants, winners, strict=True
            ):
                assert parent.entrants == [(index + 1, fitness[index]) for index in entrant_indices]
                assert (parent.number, parent.genes.tolist()) == (
                    winner + 1,
                    parents[winner].tolist(),
                )
        row = list(build_generation_table(world).rows)[-1]
        diversity = math.sqrt(np.var(genes, axis=0).mean())
        assert row == [
            generation,
            "Critters",
            *map(pytest.approx, (fitness.max(), fitness.mean(), diversity)),
        ]


def test_a_hidden_layers_mutations_are_divided_by_its_scale():
    world = World(
        Params(critters=40, hidden_units=11, generation_length=1, mutation_rate=0.2), seed=1
    )
    world.step()
    noise = []
    for critter in world.critters:
        birth = critter.birth
        genes = critter.brain.genes
        first, second = birth.parents
        w = genes.weights - np.where(birth.from_second, second.genes, first.genes)
        v = genes.hidden_weights - np.where(
            birth.hidden_from_second, second.hidden_genes, first.hidden_genes
        )
        assert ((w != 0) == birth.mutated).all()
        assert ((v != 0) == birth.hidden_mutated).all()
        noise += [*w[w != 0], *v[v != 0]]
    assert len(noise) / 40 / (7 * 12 + 11 * 25) == pytest.approx(0.2, abs=0.015)
    assert np.std(noise) == pytest.approx(10 / 50, rel=0.05)


@pytest.mark.parametrize(
    # (mean, deviation) after 10, 50 and 200 generations; the first two deviations are from SMARTS.
    ("changes", "expected"),
    [
        ({"η": 0}, [(0.017, 0.006), (0.098, 0.03), (0.189, 0.021)]),
        ({}, [(0.031, 0.009), (0.139, 0.02), (0.203, 0.017)]),
        ({"inherits": "learned"}, [(0.115, 0.017), (0.189, 0.011), (0.2, 0.012)]),
        ({"η": 0, "fitness": "reinforcement"}, [(0.001, 0.001), (0.01, 0.02), (0.033, 0.073)]),
        ({"η": 0, "tournament": 1}, [(0.003, 0.002), (0.002, 0.002), (0.004, 0.006)]),
    ],
    ids=["alone", "with learning", "learned", "idlers", "no selection"],
)
def test_expected_outcomes(changes, expected):
    seed_count = 12
    meals = np.zeros(3)
    for seed in range(seed_count):
        world = World(LARGE_WORLD.changed(changes), seed)
        for index, generation in enumerate((10, 50, 200)):
            world.step(100 * (generation - 5) - world.steps)
            before = world.totals.meals
            world.step(500)
            meals[index] += (world.totals.meals - before) / (500 * 40) / seed_count
    for meal_rate, (mean, deviation) in zip(meals, expected, strict=True):
        assert meal_rate == pytest.approx(
            mean, abs=3.5 * deviation / math.sqrt(seed_count) + 0.0005
        )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"η": 0}, None),
        ({}, None),
        ({"inherits": "learned", "mutation_rate": 0}, None),
        ({"η": 0, "fitness": "reinforcement"}, "idlers"),
        ({"η": 0, "tournament": 1}, "no selection"),
        ({"η": 0, "mutation_rate": 0}, "Without mutation"),
        ({"η": 0, "mutation_rate": 0, "inherits": "learned"}, "Without mutation"),
        ({"choice": "age"}, "age rule"),
        ({"choice": "age", "generation_length": 500}, "age rule"),
        ({"choice": "falling-epsilon"}, "ε above ½"),
        ({"epsilon": 0.7}, "ε above ½"),
        ({"critters": 1}, "one critter"),
        ({"generation_length": 2}, "who is fitter"),
        ({"plants": 0}, "nothing to eat"),
    ],
)
def test_the_diagnosis_names_common_failures_and_is_otherwise_none(changes, cause):
    world = World(LARGE_WORLD.changed(changes), seed=1)
    for _ in range(20):
        world.step(230)
        assert cause or world.diagnosis() is None
    assert not cause or cause in world.diagnosis()


def test_the_dead_are_replaced_but_not_the_removed_and_totals_count_all_that_lived():
    world = World(
        replace(
            SMALL,
            generation_length=50,
            choice="random",
            rest_punishment=1000,
            turn_punishment=1000,
            move_punishment=1100,
        ),
        seed=1,
    )
    world.critters[4].remove()
    assert (world.step(49), world.alive, world.is_over) == (49, 0, False)
    assert (world.step(1), world.alive) == (1, 0)  # the survivors of the generation that ended
    assert sum(critter.alive for critter in world.critters) == 4
    assert_consistent(world)
    assert world.step(449) == 449
    assert world.totals.critter_steps == world.curve.totals[-1, 0] == 10 * 4 * 3
    assert {
        number
        for critter in world.critters[:4]
        for parent in critter.birth.parents
        for number, _ in parent.entrants
    } == {1, 2, 3, 4}


def test_memory_does_not_grow_and_curves_keep_their_means():
    world = World(replace(SMALL, generation_length=2, choice="random"), seed=1)
    size = world.nbytes
    world.step(2002)
    generations = world.generations["Critters"]
    assert (world.nbytes, generations.completed_count, len(generations.numbers)) == (
        size,
        1001,
        126,
    )
    assert 5 * generations.mean_fitness @ np.diff([0, *generations.numbers]) == pytest.approx(
        world.totals.meals
    )


def capture_evolution(world):
    births = [repr(critter.birth) for critter in world.critters]
    genes = [
        critter.brain.genes and critter.brain.genes.rows.tolist() for critter in world.critters
    ]
    return capture_full_state(world), births, genes, list(build_generation_table(world).rows)


def test_rewinding_and_saving_are_exact_through_every_edit(tmp_path):
    timeline = Timeline(World(EVOLVING.changed({"berries": 0}), seed=1))
    edits = [
        lambda world: world.add_critter(),
        lambda world: world.paint([(row, 0) for row in range(8)], Texture.BERRY),
        lambda world: world.critters[0].wipe(),
        lambda world: world.critters[1].remove(),
        lambda world: setattr(world, "params", world.params.changed({"mutation_rate": 0.3})),
    ]
    for edit in edits:
        timeline.advance(lambda world: world.step(23))
        timeline.apply(edit)
    timeline.model.save(tmp_path / "genes.smarts")
    loaded = World.load(tmp_path / "genes.smarts")
    assert capture_evolution(loaded) == capture_evolution(timeline.model)
    timeline.advance(lambda world: world.step(45))
    expected_state = capture_evolution(timeline.model)
    timeline.go_to(timeline.moment_at(3))
    timeline.go_to(timeline.moment_at(160))
    for _ in range(45):
        loaded.step()
    assert capture_evolution(timeline.model) == capture_evolution(loaded) == expected_state
    assert [generations.completed_count for generations in loaded.generations.values()] == [10, 8]
    assert (loaded.critters[4].age, loaded.critters[4].birth) == (160, None)


def test_painting_the_first_berry_preserves_genes_and_births():
    world = World(EVOLVING.changed({"berries": 0}), seed=1)
    world.step(62)

    def capture_births():
        births = [(critter.brain.genes, critter.birth) for critter in world.critters[:4]]
        return [
            (
                genes.what_if([1, 0, 2, 0, 0, 3]).outputs.tolist(),
                birth.mutated.sum(),
                birth.parents[0].genes.sum().round(9),
            )
            for genes, birth in births
        ]

    before = capture_births()
    backward = world.critters[0].last_step.backward.hidden.tolist()
    world.paint([tuple(np.argwhere(world.cells == Texture.ROCK)[0])], Texture.BERRY)
    assert world.critters[0].last_step.backward.hidden.tolist() == backward
    assert capture_births() == before


def test_a_saved_critter_keeps_its_genes_and_wipe_restores_them(tmp_path):
    source_world = World(EVOLVING, seed=1)
    source_world.step(40)
    source_world.critters[0].save(tmp_path / "own.critter")
    target_world = World(seed=1)
    added_critter = target_world.add_critter(brain=Brain.load(tmp_path / "own.critter"))
    assert (
        added_critter.genes.tolist()
        == source_world.critters[0].genes.tolist()
        != added_critter.weights.tolist()
    )
    added_critter.wipe()
    assert (
        added_critter.hidden_weights.tolist()
        == source_world.critters[0].brain.genes.hidden_weights.tolist()
    )
    assert (target_world.step(30), target_world.generations["Layers"].completed_count) == (30, 2)


def test_it_evolves_beside_a_python_learner_which_itself_cannot():
    class RestingLearner(Learner):
        def choose(self, inputs):
            return 6

    groups = [Group("Mine", 1, learner=RestingLearner), Group("Bred", 4)]
    world = World(replace(SMALL, groups=groups, generation_length=5), seed=1)
    world.step(12)
    assert [critter.age for critter in world.critters] == [12, 2, 2, 2, 2]
    with pytest.raises(InputError, match="no genes"):
        Params(groups=[Group("Mine", learner=RestingLearner, generation_length=5)])


def test_experiments_and_the_command_report_the_generations(tmp_path, capsys):
    results = sweep({"generation_length": [0, 30]}, SMALL, repeats=1, steps=100, seed=1)
    world = results.experiment.start(1)
    world.step(100)
    baseline_row, evolving_row = results.rows()
    columns = ["generations", "best_fitness", "mean_fitness", "diversity"]
    last_row = list(build_generation_table(world).rows)[-1]
    assert [baseline_row[name] for name in columns] == [0] * 4
    assert [evolving_row[name] for name in columns] == pytest.approx([3, *last_row[2:]])
    with pytest.raises(InputError, match="no effect unless generation_length"):
        sweep({"tournament": [1, 3]})

    path = tmp_path / "run.smarts"
    world.save(path)
    assert main(["run", str(path), "--steps=0", f"--generations={tmp_path / 'g.csv'}"]) == 0
    assert (tmp_path / "g.csv").read_text().splitlines()[-1] == ",".join(map(str, last_row))
    assert f"Generation 3: best fitness {last_row[2]:g}" in capsys.readouterr().out


def test_a_seed_and_the_sample_keep_their_run():
    """These values must not change: answer keys depend on them."""
    seeded = World(EVOLVING, seed=1)
    seeded.step(500)
    loaded = World.load(SAMPLES / "evolution-3.smarts")
    loaded.step(400)
    for world in seeded, loaded:
        genes = np.concatenate(
            [critter.brain.genes.rows for critter in world.critters[:4]], axis=None
        )
        assert (list(world.totals), hash_values(genes)) == (
            [3000, 17, 34, 975, -6255.0],
            "6d1eff687c9f",
        )
