"""A mixin that makes an invalid assignment raise, rather than be ignored or corrupt state."""

from typing import TYPE_CHECKING

from smarts.params.settings import Settings


class FrozenAttributes:
    """Only properties with a setter can be assigned. Subclasses use `_set_attributes`."""

    def _set_attributes(self, **attributes: object) -> None:
        vars(self).update(attributes)

    if not TYPE_CHECKING:  # or mypy would allow any assignment

        def __setattr__(self, name: str, value: object) -> None:
            if not (name.startswith("_") or getattr(getattr(type(self), name, None), "fset", None)):
                raise AttributeError(self._describe_invalid_assignment(name))
            super().__setattr__(name, value)

    def _describe_invalid_assignment(self, name: str) -> str:
        noun = type(self).__name__.lower()
        params = getattr(self, "params", None)
        if isinstance(params, Settings) and name in params.get_fields():
            return f'Use {noun}.params = {noun}.params.changed({{"{name}": ...}}) to set {name}.'
        if hasattr(self, name):
            return f"A {noun}'s {name} cannot be assigned."
        return f"A {noun} has no {name} to assign."
