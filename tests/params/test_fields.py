"""Parsing, validating and formatting parameter values."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smarts import InputError, Params
from smarts.params.limits import SEED

FIELDS = Params.get_fields() | {"seed": SEED}


@pytest.mark.parametrize(
    ("name", "raw_value", "expected"),
    [
        *(
            ("learning_rate", text, 0.0003)
            for text in ["0.0003", "0,0003", " ,0003 ", "3e-4", "+3E-4"]
        ),
        ("learning_rate", "0,300", 0.3),
        ("eating_reward", "−2,5", -2.5),
        ("eating_reward", "1,000,000", 1e6),
        ("eating_reward", "1,000.5", 1000.5),
        ("eating_reward", "1 000", 1000.0),
        *(("plants", raw_value, 1000) for raw_value in ["1,000", "1_000", "1e3", 1000.0]),
        ("seed", "9223372036854775807", 2**63 - 1),
        ("choice", " Falling epsilon", "falling-epsilon"),
        ("frozen", "Yes", True),
        ("frozen", "false", False),
    ],
)
def test_typed_text_is_parsed(name, raw_value, expected):
    value = FIELDS[name].validate_value(raw_value)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    "invalid_value",
    ["1.01", -0.1, "", "fast", "nan", "inf", math.nan, math.inf, "1e999", "0,1,2", True, None],
)
def test_an_invalid_number_error_names_the_field_and_range(invalid_value):
    with pytest.raises(InputError, match="Learning rate η must be a number from 0 to 1, not "):
        Params(learning_rate=invalid_value)


@pytest.mark.parametrize(
    ("name", "raw_value", "message"),
    [
        ("eating_reward", "1,000", "could mean 1000 or 1. "),
        ("eating_reward", "-2,500", "could mean -2500 or -2.5. "),
        ("plants", "1.000", "Leave out the point"),
        ("plants", "2.5", "whole number"),
        ("height", 5, "even whole number from 4 to 2,000"),
        ("width", 3, "from 4 to 2,000"),
        ("sensors", 7, "from 1 to 6"),
        *((f"{cost}_punishment", "-2", "It is a cost") for cost in ["move", "turn", "bump"]),
        ("update", "td", "one of q-learning, sarsa"),
        ("frozen", "maybe", "true or false"),
    ],
)
def test_a_validation_error_gives_the_reason(name, raw_value, message):
    with pytest.raises(InputError, match=message) as caught:
        FIELDS[name].validate_value(raw_value)
    assert FIELDS[name].label in str(caught.value)


@pytest.mark.parametrize(
    ("value", "expected_text"), [(0.00003, "0.00003"), (50.0, "50"), (-0.0, "0")]
)
def test_numbers_are_formatted_without_exponents(value, expected_text):
    field = FIELDS["eating_reward"]
    assert field.format_value(field.validate_value(value)) == expected_text


@given(st.floats(-1e6, 1e6))
def test_a_formatted_number_round_trips(value):
    field = FIELDS["eating_reward"]
    assert field.validate_value(field.format_value(value)) == value


@given(st.sampled_from(["eating_reward", "height"]), st.text("0123456789.,+-−e_ naif²٣\n"))
def test_any_text_gives_a_number_in_range_or_a_message(name, raw_value):
    field = FIELDS[name]
    try:
        is_valid = field.low <= field.validate_value(raw_value) <= field.high
    except InputError as error:
        is_valid = field.accepted_values in str(error)
    assert is_valid
