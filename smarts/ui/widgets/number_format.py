"""Number formatting for display, with a typographic minus sign."""

import math
from typing import Any

ROUNDING_TOLERANCE = 1e-12  # relative; a smaller difference is displayed as 0


def remove_rounding_error(values: Any, scale: Any) -> Any:
    """Zero those of `values` that are only rounding error in sums of magnitude `scale`.

    Each argument is a float or an array.
    """
    return values * (abs(values) > ROUNDING_TOLERANCE * abs(scale)) + 0.0


def _typeset_number(digits: str) -> str:
    return digits.replace("e-0", "e-").replace("-", "−")


def format_rounded(value: float, decimals: int = 2) -> str:
    """Round `value` to `decimals` places, keeping 3 significant digits so it never becomes 0."""
    if value and not 1e-4 <= abs(value) < 1e7:
        return _typeset_number(f"{value:.3g}")
    if value:
        decimals = max(decimals, 2 - math.floor(math.log10(abs(value))))
    text = f"{value + 0.0:,.{decimals}f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text).replace("-", "−")


def format_cell_value(value: float) -> str:
    """Format `value` for a map cell, in the fewest characters that distinguish its neighbors."""
    if not value or 0.01 <= abs(value) < 1000:
        return format_rounded(value, 1)
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa}e{int(exponent)}".replace("-", "−")


def format_exact(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0").replace("-", "−")


def format_fixed(value: float, decimals: int) -> str:
    """Format `value` with exactly `decimals` places for comparison, or none if it is an integer."""
    precision = 0 if value == round(value) else decimals
    return _typeset_number(f"{value:z.{precision}f}")


def format_signed(value: float) -> str:
    return ("+" if value > 0 else "") + format_rounded(value)


def wrap_negative(text: str) -> str:
    """Parenthesize `text` if it is a negative number, for use after an operator."""
    return f"({text})" if text.startswith("−") else text


def format_compact(value: float) -> str:
    """Format `value` for an axis, as in 500, 2.5k, 40k or 3M."""
    for magnitude, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= magnitude:
            return f"{value / magnitude:.6g}{suffix}".replace("-", "−")
    return _typeset_number(f"{value:,.4g}")


def format_percent(probability: float) -> str:
    """Format `probability`, using 0% and 100% only within 1e-12 of 0 and 1."""
    if 1e-12 < probability < 0.005 or 0.995 <= probability < 1 - 1e-12:
        return "<1%" if probability < 0.5 else ">99%"
    is_half = abs(100 * probability % 1 - 0.5) < 1e-9  # as with ε = 0.1 among four actions
    return f"{probability:.{int(is_half)}%}"


def round_up(value: float, steps: tuple[float, ...] = (1, 2, 5, 10)) -> float:
    """Return the smallest of `steps` times a power of 10 that is at least `value`.

    Axis limits that are rounded this way, to 20, 50 or 100 for example, rarely change.
    """
    if value < 1e-300:
        return 0.0
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in steps if step * power >= value * (1 - 1e-12))


def format_compact_count(value: int) -> str:
    """Format `value` for a narrow column: exactly up to 99,999, then to 3 significant digits."""
    return f"{value:,}" if value < 100_000 else format_compact(float(f"{value:.3g}"))
