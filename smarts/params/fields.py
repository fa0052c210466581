"""Parameter types. Each validates a value, parses it from text and formats it."""

import dataclasses
import numbers
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from smarts.errors import InputError, quote_value


@dataclass(frozen=True)
class Field(ABC):
    """A parameter's label and help text. Subclasses define the values that it accepts."""

    label: str
    help: str
    symbol: str = dataclasses.field(default="", kw_only=True)
    unset_text: str = dataclasses.field(default="the world's", kw_only=True)  # shown for None

    @property
    def title(self) -> str:
        return f"{self.label} {self.symbol}".strip()

    @property
    @abstractmethod
    def accepted_values(self) -> str:
        """A phrase that completes "... must be", such as "true or false"."""

    @abstractmethod
    def validate_value(self, value: object) -> Any:
        """Convert `value`, which may be typed text, to the field's type, or raise InputError."""

    def format_value(self, value: Any) -> str:
        return str(value)

    def serialize_value(self, value: Any) -> Any:
        """Convert `value` to a type that JSON and TOML support."""
        return value

    def describe_value(self, value: Any) -> str:
        return self.unset_text if value is None else self.format_value(value)

    def make_value_error(self, value: object, hint: str = "") -> InputError:
        actual = "empty" if isinstance(value, str) and not value.strip() else quote_value(value)
        return InputError(
            f"{self.title} must be {self.accepted_values}, not {actual}. {hint}".strip()
        )


@dataclass(frozen=True)
class Number(Field):
    low: float
    high: float
    negative_hint: str = ""

    @property
    def accepted_values(self) -> str:
        return f"a number from {self.low:,} to {self.high:,}"

    def validate_value(self, value: object) -> Any:
        number = self._parse_text(value) if isinstance(value, str) else value
        if isinstance(number, bool) or not isinstance(number, numbers.Real | Decimal):
            raise self.make_value_error(value)
        return self._check_range(number, value)

    def format_value(self, value: Any) -> str:
        """Format `value` exactly: 0.00003 rather than 3e-05, and 2/3 for a repeating decimal."""
        if len(repr(value)) > 16:
            ratio = Fraction(value).limit_denominator(99)
            if float(ratio) == value:
                return str(ratio)
        text = repr(value) if 0 < abs(value) < 1e-12 else f"{Decimal(repr(value)):f}"
        return text.removesuffix(".0")

    def _check_range(self, number: Any, raw_value: object) -> Any:
        if not self.low <= number <= self.high:
            raise self.make_value_error(raw_value, self.negative_hint if number < 0 else "")
        return float(number) + 0.0  # adding zero turns −0 into 0

    def _parse_text(self, raw_value: str) -> Decimal:
        text = raw_value.strip().replace("−", "-")
        fraction = re.fullmatch(r"([+-]?\d{1,20}) ?/ ?0*([1-9]\d{0,19})", text)
        if fraction:
            return Decimal(fraction[1]) / Decimal(fraction[2])
        if re.fullmatch(r"[+-]?[1-9]\d{0,2}([, _]\d{3})+(\.\d*)?", text):
            self._check_grouping(text)
            text = re.sub("[, _]", "", text)
        if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3})?", text[:400]):
            raise self.make_value_error(raw_value)
        if len(text) > 400:
            raise self.make_value_error(raw_value)
        return Decimal(text.replace(",", "."))

    def _check_grouping(self, text: str) -> None:
        if re.fullmatch(r"[+-]?\d+,\d{3}", text):
            as_thousands = text.replace(",", "")
            as_decimal = self.format_value(float(text.replace(",", ".")))
            raise InputError(
                f"{self.title}: {quote_value(text)} could mean {as_thousands} or {as_decimal}. "
                f"Type the one you mean, {self.accepted_values}."
            )


@dataclass(frozen=True)
class Count(Number):
    even: bool = False

    @property
    def accepted_values(self) -> str:
        return f"{'an even' if self.even else 'a'} whole number from {self.low:,} to {self.high:,}"

    def _check_range(self, number: Any, raw_value: object) -> int:
        super()._check_range(number, raw_value)
        # Many locales write a thousand as 1.000, so it must not be parsed as 1.
        has_thousands_point = isinstance(raw_value, str) and re.fullmatch(
            r"\s*[1-9]\d{0,2}\.\d{3}\s*", raw_value
        )
        if has_thousands_point or number % (2 if self.even else 1):
            raise self.make_value_error(
                raw_value, "Leave out the point." if has_thousands_point else ""
            )
        return int(number)

    def _check_grouping(self, text: str) -> None:
        """Accept any grouping: a count has no decimals, so 1,000 is a thousand."""


@dataclass(frozen=True)
class Counts(Field):
    low: int
    high: int

    @property
    def accepted_values(self) -> str:
        return f"whole numbers from {self.low} to {self.high}, as in 0 0 1 2"

    def validate_value(self, value: Any) -> tuple[int, ...]:
        items = re.findall(r"[^\s,;()[\]]+", value) if isinstance(value, str) else value
        try:
            return tuple(map(Count(self.label, "", self.low, self.high).validate_value, items))
        except (InputError, TypeError) as error:
            raise self.make_value_error(value) from error

    def format_value(self, value: Any) -> str:
        return " ".join(map(str, value))


@dataclass(frozen=True)
class Choice(Field):
    options: Mapping[str, str] = dataclasses.field(hash=False)  # name → display label

    @property
    def accepted_values(self) -> str:
        return f"one of {', '.join(self.options)}"

    def validate_value(self, value: object) -> str:
        name = re.sub("[ _]", "-", str(value).strip().lower())
        if name not in self.options:
            raise self.make_value_error(value)
        return name


@dataclass(frozen=True)
class Flag(Field):
    @property
    def accepted_values(self) -> str:
        return "true or false"

    def validate_value(self, value: object) -> bool:
        word = str(value).strip().lower()
        if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
            raise self.make_value_error(value)
        return word in ("true", "yes", "on", "1")

    def format_value(self, value: Any) -> str:
        return str(value).lower()


@dataclass(frozen=True)
class Text(Field):
    max_length: int

    @property
    def accepted_values(self) -> str:
        return f"text of 1 to {self.max_length:,} characters on one line"

    def validate_value(self, value: object) -> str:
        text = value.strip() if isinstance(value, str) else ""
        is_single_line = not any(
            unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") for char in text
        )
        if not (0 < len(text) <= self.max_length and is_single_line):
            raise self.make_value_error(value)
        return text
