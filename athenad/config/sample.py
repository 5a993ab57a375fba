"""Writes the schema out as a commented configuration file."""

import textwrap
from collections.abc import Iterator
from typing import Any

import yaml

from athenad.config.schema import Config, Keys

COMMENT_WIDTH = 96
_NEVER_FOLDED = 10**6


def render(values: dict[str, Any]) -> str:
    """Every key with its description. Optional keys that are not in `values` are commented out."""
    return "\n".join(_lines(Config, values, "")).strip() + "\n"


def _lines(section: type[Keys], values: dict[str, Any], indent: str) -> Iterator[str]:
    for name, field in section.model_fields.items():
        if not indent:
            yield ""
        comment = f"{indent}# "
        yield from textwrap.wrap(
            field.description or "", COMMENT_WIDTH, initial_indent=comment, subsequent_indent=comment
        )
        if isinstance(field.annotation, type) and issubclass(field.annotation, Keys):
            yield f"{name}:"
            yield from _lines(field.annotation, values.get(name, {}), "  ")
        elif name in values:
            yield indent + yaml.safe_dump({name: values[name]}, allow_unicode=True, width=_NEVER_FOLDED).strip()
        else:
            example = field.examples[0] if field.examples else ""
            yield f"{indent}{name}: {example}" if field.is_required() else f"{indent}#{name}: {example}"
