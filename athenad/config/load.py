"""Reads a configuration file, and reports everything that is wrong with it at once."""

import difflib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from athenad.config.schema import Config, Keys, RuleKeys, conflicts
from athenad.domain.errors import NeedsOwner

MAX_BYTES = 256 * 1024
MAX_DEPTH = 8
_PLAINER = {
    "\\t": "YAML does not allow a tab here; use spaces",
    "'`'": "a line starts with a backtick; remove the ``` lines that came with a paste",
    "undefined alias": "put quotes around a value that starts with *",
    "expected alphabetic or numeric": "put quotes around a value that starts with * or &",
    "'@'": "put quotes around a value that starts with @",
}


class _Loader(yaml.BaseLoader):
    """Leaves every value a string for the schema to convert, so that `user: 007` stays 007."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"nested over {MAX_DEPTH} deep", problem_mark=self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Refuses a repeated key, and takes a key with no value for one that is not there."""
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, value in node.value:
            if key.value in seen:
                problem = f"the key {key.value!r} is repeated; keep one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
            if isinstance(value, yaml.ScalarNode) and not value.style and value.value in ("", "~", "null"):
                del mapping[key.value]
        return mapping


def default_path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "athenad/athenad.yaml"


def load(path: Path) -> Config:
    path = path.expanduser()
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise NeedsOwner(
            f"Cannot read {path}: {error.strerror}. Name the file with -c, or make one with `athenad init`."
        ) from None
    if len(content) > MAX_BYTES:
        raise NeedsOwner(f"{path} is over {MAX_BYTES // 1024} KB, too large for a configuration. Check -c.")
    try:
        keys = yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = next((plain for sign, plain in _PLAINER.items() if sign in str(error.problem)), error.problem)
        pasted = " (the file holds a no-break space; retype it)" if "\N{NO-BREAK SPACE}".encode() in content else ""
        raise NeedsOwner(f"{path}, line {line}: {problem}{pasted}") from None
    except yaml.YAMLError:
        raise NeedsOwner(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from None
    return validate(keys or {}, path)


def validate(keys: Any, path: Path) -> Config:
    if not isinstance(keys, dict):
        raise NeedsOwner(f"{path} must hold lines of the form `key: value`, starting with `account:`.")
    problems = []
    if isinstance(keys.get("account"), dict):
        problems += conflicts(keys["account"])
    try:
        config = Config.model_validate(keys, context={"directory": path.absolute().parent})
    except ValidationError as error:
        problems += map(_describe, error.errors())
    if problems:
        raise NeedsOwner("\n  ".join([f"{path} needs fixing:", *problems]))
    return config


def _describe(error: ErrorDetails) -> str:
    """Never repeats the value of an unknown key: it may be a password."""
    where = ".".join(map(_step, error["loc"]))
    if error["type"] == "extra_forbidden":
        section = RuleKeys if len(error["loc"]) > 1 and error["loc"][0] == "rules" else Config
        known = {key.rpartition(".")[2]: key for key in _key_paths(section)}
        nearest = difflib.get_close_matches(str(error["loc"][-1]).lower(), known, n=1)
        return f"{where}: unknown key" + (f"; did you mean {known[nearest[0]]}?" if nearest else "")
    if error["type"] == "missing":
        return f"{where}: missing; add it"
    if error["type"] in ("model_type", "dict_type"):
        return f"{where}: expected indented `key: value` lines below it"
    if error["type"] == "value_error":
        return f"{where}: {error['msg'].removeprefix('Value error, ')}"
    given = f", not {error['input'][:60]!r}" if isinstance(error["input"], str) else ""
    return f"{where}: {error['msg'].replace('Input should', 'should')}{given}"


def _step(part: int | str) -> str:
    """People count a list's items from one."""
    if isinstance(part, int):
        return str(part + 1)
    return part if part.isprintable() else repr(part)


def _key_paths(section: type[Keys]) -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield name
        if isinstance(field.annotation, type) and issubclass(field.annotation, Keys):
            yield from (f"{name}.{key}" for key in _key_paths(field.annotation))
