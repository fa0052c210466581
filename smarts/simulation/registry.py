"""The registry of simulation types. Whatever depends on the type looks its spec up here.

`smarts.catalog` fills it. Every `import smarts` loads this module, so it must stay quick to import.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from smarts.simulation.spec import SimulationSpec


class LazyRegistry[Entry](Mapping[str, Entry]):
    """A mapping, in order of registration, whose entries are imported only when they are read."""

    def __init__(self) -> None:
        self._importers: dict[str, Callable[[], Entry]] = {}

    def register_entry(self, name: str, import_entry: Callable[[], Entry]) -> None:
        self._importers[name] = import_entry

    def __getitem__(self, name: str) -> Entry:
        return self._importers[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._importers

    def __iter__(self) -> Iterator[str]:
        return iter(self._importers)

    def __len__(self) -> int:
        return len(self._importers)


# By the `KIND` of a model and of its scenario. The first is the default.
SPECS: LazyRegistry[SimulationSpec[Any]] = LazyRegistry()
# By archive kind, the classes that belong to no one simulation type. Each has `from_archive`.
ARCHIVE_CLASSES: LazyRegistry[Any] = LazyRegistry()
# "lesson" reads a lesson's TOML, and "progress" the lesson that is saved with a model.
LESSON_CLASSES: LazyRegistry[Any] = LazyRegistry()


def get_default_spec() -> SimulationSpec[Any]:
    return next(iter(SPECS.values()))


def find_scenario_spec(document: Mapping[str, object]) -> SimulationSpec[Any]:
    """Return the first spec with one of its `identifying_keys` in `document`, or the default."""
    for spec in SPECS.values():
        if document.keys() & spec.identifying_keys:
            return spec
    return get_default_spec()
