"""A one-line legend of coloured symbols."""

import html
from collections.abc import Iterable

from smarts.ui.widgets import theme

type LegendEntry = tuple[str, str, str]  # color, symbol, name


def format_legend(entries: Iterable[LegendEntry], hint: str = "") -> str:
    """Return rich text that wraps only between `entries`, followed by the plain text `hint`."""
    items = [
        f"<b style='color:{color}'>{html.escape(symbol)}</b>&nbsp;{name.replace(' ', '&nbsp;')}"
        for color, symbol, name in entries
    ]
    if hint:
        items.append(f"&nbsp;{html.escape(hint)}")
    return f"<span style='color:{theme.get_theme().muted}'>{' &nbsp;'.join(items)}</span>"
