"""Looking up the metrics of a scenario or a model."""

from collections.abc import Mapping
from typing import Any

from smarts.simulation.base import Simulation
from smarts.simulation.metrics import MetricSet
from smarts.simulation.registry import SPECS
from smarts.simulation.scenario import Scenario


def get_metric_sets(source: Scenario[Any] | Simulation[Any, Any]) -> Mapping[str, MetricSet]:
    """Return the metrics of `source` by unit of run length: "step", and perhaps "episode"."""
    return SPECS[source.KIND].get_metric_sets(source)
