"""Evolution in the window."""

import csv
import re
from decimal import Decimal

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from smarts import Group, Params, World
from smarts.tasks.critters.cell_types import Outcome
from smarts.ui.critters.genes import BLOCK_COLUMN_COUNT
from smarts.ui.critters.inheritance_text import Gene, format_gene_history
from smarts.ui.experiments.form import SUGGESTED_VALUES
from smarts.ui.plots.image_export import save_image
from smarts.ui.session import tab

EVOLVING = {"generation_length": 20, "choice": "epsilon", "epsilon": 0.3}


def start_evolving_run(user, steps, **values):
    """Run `steps` steps in the window, and return an identical reference world."""
    params = Params(**EVOLVING | values)
    user.workspace.open_document(lambda: World(params, seed=1))
    user.wait_until_idle().run_steps(steps)
    reference = World(params, seed=1)
    reference.step(steps)
    return reference


def get_button_texts(user):
    return {
        button.text() for button in user.window.findChildren(QAbstractButton) if button.isVisible()
    }


def parse_sums(markup):
    """Return the three numbers of each `= a + b = c` in `markup`."""
    text = markup.replace("−", "-").replace(",", "")
    matches = re.findall(r"= ([-\d.e]+) \+ \(?([-\d.e]+)\)? = ([-\d.e]+)", text)
    return [[Decimal(term) for term in terms] for terms in matches]


def enter_generation_length(user, text):
    field = user.find_widget("Generation length")
    field.window().activateWindow()
    field.setFocus()
    user.qtbot.waitUntil(field.hasFocus)
    user.fill_field("Generation length", text)


@pytest.mark.parametrize(
    ("dialog", "expand_button"), [("Groups", "Evolution"), ("Change params", "More settings")]
)
def test_enabling_evolution_switches_to_epsilon_greedy_and_shows_its_controls(
    user, dialog, expand_button
):
    default_buttons = get_button_texts(user)
    user.choose_menu_item(dialog)
    with pytest.raises(AssertionError, match="nothing on screen"):
        user.find_widget("Generation length")
    user.click_button(expand_button)
    assert not user.find_widget("Tournament").isEnabled()
    enter_generation_length(user, "50")
    enter_generation_length(user, "")
    assert user.find_widget("Choosing").currentData() == "age"
    enter_generation_length(user, "100")
    assert user.find_widget("Tournament").isEnabled()
    user.click_button("OK")
    (group,) = user.snapshot.groups
    assert (group.generation_length, group.choice, group.epsilon) == (100, "epsilon", 0.05)
    assert get_button_texts(user) - default_buttons >= {"Next generation", "Genes"}
    assert user.workspace.plots.chart_names == ["fitness", "diversity", "meals"]

    user.click_button("Genes")
    user.choose_menu_item("Default world")
    assert get_button_texts(user) - default_buttons <= {
        user.workspace.document.undo_action.iconText()
    }
    assert user.workspace.inspector.network.isVisible()


def test_next_generation_stops_at_the_births_and_resets_the_lifetime_totals(user):
    reference = start_evolving_run(user, 47)
    user.click_button("Next generation")
    user.wait_until_idle()
    assert user.workspace.status.text().startswith("Step 60  ·  generation 4  ·")
    reference.step(13)
    assert reference.totals.meals > 0 == user.snapshot.bodies["outcomes"][:, Outcome.ATE].sum()
    (best, mean), (diversity,) = (plot.chart.lines for plot in user.workspace.plots.plots[:2])
    displayed = mean.x, best.y, mean.y, diversity.y
    assert np.array_equal(displayed, reference.generations["Critters"])


def test_a_run_with_no_living_critter_continues_to_the_next_generation(user):
    start_evolving_run(user, 10, move_punishment=3000, turn_punishment=3000, rest_punishment=3000)
    assert (user.snapshot.steps, user.snapshot.alive) == (10, 0)
    user.click_button("Next generation")
    assert (user.wait_until_idle().snapshot.steps, user.snapshot.alive) == (20, 10)


def test_the_abandoned_run_is_plotted_from_the_last_shared_generation(user):
    reference = start_evolving_run(user, 200)
    user.workspace.session.seek_moment(lambda timeline: timeline.moment_at(70))
    user.wait_until_idle().set_params(eating_reward=5)
    abandoned_line = user.workspace.plots.plots[0].chart.lines[0]
    assert (abandoned_line.name, abandoned_line.x.tolist()) == ("before", list(range(3, 11)))
    assert np.array_equal(abandoned_line.y, reference.generations["Critters"].mean_fitness[2:])


@pytest.mark.parametrize("brain", [{}, {"memory": "table", "sensors": 3}, {"hidden_units": 9}])
def test_the_genes_view_shows_the_values_of_the_birth(user, brain, tmp_path):
    critter = start_evolving_run(user, 110, mutation_rate=0.5, **brain).critters[0]
    user.click_button("Genes")
    view = user.workspace.inspector.genes_view
    birth = critter.birth
    for letter, parent in zip("AB", birth.parents, strict=True):
        assert f"Parent {letter}: the old #{parent.number}," in view.parents_label.text()
        for number, fitness in parent.entrants:
            assert f"{fitness:g}\u00a0(#{number})" in view.parents_label.text()
    assert (
        f"; {birth.mutated.sum() + birth.hidden_mutated.sum()} mutated" in view.parents_label.text()
    )

    line = 2
    unit = view.grid.rows[line].unit
    action = int(birth.mutated[:, unit].argmax())
    centre = view.grid.get_cell_rect(line, BLOCK_COLUMN_COUNT + action).center().toPoint()
    QTest.mouseClick(view.grid, Qt.MouseButton.LeftButton, pos=centre)
    parent_index = int(birth.from_second[action, unit])
    inherited = birth.parents[parent_index].genes[action, unit]
    gene = critter.genes[action, unit]
    assert f"gene = {'AB'[parent_index]}’s + mutation" in view.gene_label.text()
    displayed = np.array(parse_sums(view.gene_label.text()), float)[:, [0, 2]]
    assert displayed == pytest.approx(
        np.array([[inherited, gene], [gene, critter.weights[action, unit]]]), rel=0.005
    )
    for weight_index in np.ndindex(critter.genes.shape):
        sums = parse_sums(format_gene_history(view.grid.snapshot, Gene(0, *weight_index)))
        assert {start + change - end for start, change, end in sums} == {0}
    assert view.gene_label.text() in user.workspace.get_update_equation().markup

    image_path = tmp_path / "genes.svg"
    save_image(user.workspace.inspector, str(image_path))
    assert "Learned since" in image_path.read_text(encoding="utf-8")


def test_a_removed_critter_is_shown_to_have_no_successor(user):
    world = World(Params(**EVOLVING), seed=1)
    world.step(30)
    world.critters[0].remove()
    user.workspace.open_document(lambda: world)
    user.wait_until_idle().click_button("Genes")
    assert "Parent A" in user.workspace.inspector.genes_view.parents_label.text()
    user.run_steps(20)
    assert "It was removed" in user.workspace.inspector.genes_view.parents_label.text()


@pytest.mark.parametrize(
    "name", ["generation_length", "tournament", "mutation_rate", "mutation_size"]
)
def test_suggested_experiment_values_bracket_the_default(name):
    values = [float(value) for value in SUGGESTED_VALUES[name].split(",")]
    defaults = Params(generation_length=100)
    assert min(values) < getattr(defaults, name) < max(values)
    assert [getattr(defaults.changed({name: value}), name) for value in values] == values


def test_generations_are_exported(user, tmp_path, monkeypatch):
    groups = [Group("Learn", 5, generation_length=0), Group("Evolve", 5)]
    reference = start_evolving_run(user, 60, groups=groups)
    path = tmp_path / "generations.csv"
    monkeypatch.setattr(tab, "show_save_dialog", lambda *arguments: arguments[-1](str(path)))
    user.choose_menu_item("Generations as CSV")
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert [row["group"] for row in rows] == ["Evolve"] * 3
    means = reference.generations["Evolve"].mean_fitness
    assert [float(row["mean_fitness"]) for row in rows] == pytest.approx(means)
