"""Finds what looks like a one-time code, in any language. An order number or a voucher may look the same."""

import re

EARLY = 200  # characters

# Not part of a word, an amount, a date or a telephone number. Scripts without spaces may touch it.
_BEFORE = r"(?<![0-9A-Za-z_#$€£¥+/=.,])(?<!\d[-: ])(?<!\d\) )"
_AFTER = r"(?![0-9A-Za-z_%/€]|[-.,:]\d)"
_FOUR_OR_FIVE = r"(?!(?:19|20)\d\d\b)\d{4,5}"  # but no year
_IN_GROUPS = r"(?:\d{3}[- ]\d{3}|(?!19|20)\d{4}-\d{4}|\d(?: \d){5})(?! \d)"
_CAPITALS_AND_DIGITS = r"(?=[A-Z-]{0,7}\d)(?=[\d-]{0,7}[A-Z])(?:[A-Z\d]{6,8}|[A-Z\d]{3,4}-[A-Z\d]{3,4})"
_LONG_CODE = re.compile(rf"{_BEFORE}(?:\d{{6,8}}|{_IN_GROUPS}|{_CAPITALS_AND_DIGITS}|[A-Z]{{3}}-[A-Z]{{3}}){_AFTER}")
_SHORT_CODE = re.compile(rf"{_BEFORE}{_FOUR_OR_FIVE}{_AFTER}(?! \d)")
_SHORT_CODE_SET_APART = re.compile(rf"[:：] ?\d{{4,5}}{_AFTER}(?! \d)")
_MIXED_CODE_SET_APART = re.compile(r"[:：] ?(?=[A-Za-z]{0,7}\d)(?=\d{0,7}[A-Za-z])[A-Za-z\d]{6,8}(?![\w@-])")
_SIX_DIGITS = re.compile(rf"{_BEFORE}\d{{3}}[- ]?\d{{3}}{_AFTER}(?! \d{{3}})")


def has_a_code(line: str) -> bool:
    """Four or five digits are more often a postcode or a count, so they need to come early or stand out."""
    anywhere = (_LONG_CODE, _SHORT_CODE_SET_APART, _MIXED_CODE_SET_APART)
    return any(pattern.search(line) for pattern in anywhere) or bool(_SHORT_CODE.search(line[:EARLY]))


def has_six_digits(line: str) -> bool:
    """As most one-time codes are, and hardly any voucher."""
    return bool(_SIX_DIGITS.search(line))
