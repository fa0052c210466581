"""Rejecting a parameter that was set or varied, but cannot affect any of the runs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from smarts.errors import InputError
from smarts.simulation.scenario import Scenario


def check_active(
    names: Iterable[str], scenarios: Sequence[Scenario[Any]], is_solving: bool = False
) -> None:
    """Raise InputError if one of `names` has no effect in any of `scenarios`."""
    for name in names:
        reasons = (
            scenario.params.explain_inactive(name, scenario.map_contents, is_solving)
            for scenario in scenarios
        )
        first_reason = next(reasons)
        if first_reason and all(reasons):
            raise InputError(first_reason)


def check_assignments(
    values: Mapping[str, object], scenarios: Sequence[Scenario[Any]], is_solving: bool = False
) -> None:
    """Apply `check_active` to `values`, which are unparsed and already applied to `scenarios`.

    Disabling a feature is always accepted, as `hidden_units=0` must be with `memory=table`.
    """
    params = scenarios[0].params
    names = map(params.resolve_name, values)
    check_active([name for name in names if not params.is_disabled(name)], scenarios, is_solving)
