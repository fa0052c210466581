"""The fields and limits that all simulations share."""

from smarts.params.fields import Count

MILLION = 1_000_000
MAX_STEPS = 10**15
SEED = Count("Seed", "The same seed and parameters always give the same run.", 0, 2**63 - 1)
STEPS = Count("Steps", "How many steps to run.", 0, MAX_STEPS)
