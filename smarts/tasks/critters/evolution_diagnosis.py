"""Diagnoses the common causes of a failure to evolve."""

from smarts._jit import Floats
from smarts.tasks.critters.evolution_state import Generations
from smarts.tasks.critters.metrics import BUMPS, MEALS, STEPS
from smarts.tasks.critters.params import Group

MIN_GENERATION_COUNT = 5  # completed before any cause is reported
MIN_IDLE_GENERATION_COUNT = 30  # a healthy population eats by this generation
MIN_GENERATION_STEPS = 10  # in fewer steps, almost no critter eats


def diagnose_evolution(
    group: Group, generations: Generations, recent_totals: Floats, critter_count: int
) -> str | None:
    """Return the first applicable cause of a low meal rate, with its remedy, or None.

    `recent_totals` is a row of `metrics.COLUMNS`, summed over the group's `critter_count` critters.
    """
    if generations.completed_count < MIN_GENERATION_COUNT or not recent_totals[STEPS]:
        return None
    meal_rate = recent_totals[MEALS] / recent_totals[STEPS]
    bump_rate = recent_totals[BUMPS] / recent_totals[STEPS]
    if meal_rate > 0.1:
        return None
    generation_length = group.generation_length or 0
    # Of the age rule's softmax at the end of a generation. It scales the effect of a mutation.
    inverse_temperature = (group.exploitation_rate or 0) * generation_length
    mutates = group.mutation_rate and group.mutation_size
    inherits_learning = group.inherits == "learned" and group.learning_rate and not group.frozen
    causes = [
        (
            group.choice == "random",
            "Choosing at random ignores the genes: try a coin flip, ε = 0.05.",
        ),
        (
            group.choice == "age" and inverse_temperature * (group.mutation_size or 10) < 2,
            "Under the age rule, lives this short are spent acting at random, whatever the genes: "
            "try a coin flip, ε = 0.05.",
        ),
        (
            (group.choice == "epsilon" and (group.epsilon or 0) > 0.5)
            or (group.choice == "falling-epsilon" and generation_length <= (group.half_age or 0)),
            "With ε above ½ all their lives, they mostly ignore their genes: try a fixed ε = 0.05.",
        ),
        (critter_count == 1, "With one critter there is nothing to select from: try 20."),
        (
            generation_length < MIN_GENERATION_STEPS,
            "Lives this short cannot show who is fitter: try a generation length of 100.",
        ),
        (group.tournament == 1, "A tournament of 1 is no selection: try 3."),
        (
            not (mutates or inherits_learning),
            "Without mutation no new genes appear: try a rate of 0.05 and a size of 10.",
        ),
        (
            group.fitness == "reinforcement"
            and generations.completed_count >= MIN_IDLE_GENERATION_COUNT
            and max(meal_rate, bump_rate) < 0.005,
            "Selection breeds idlers, since doing nothing costs least: try meals as the fitness.",
        ),
    ]
    return next((advice for applies, advice in causes if applies), None)
