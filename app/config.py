"""Read settings and gate policies from TOML files and the environment."""

import difflib
import json
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ..schemas.errors import InvalidInputError, explain
from ..schemas.policy import GatePolicy
from ..schemas.settings import Settings

DEFAULT_FILE = "memweir.toml"
PREFIX = "MEMWEIR_"
NOT_SETTINGS = ("DATA", "URL", "TOKEN", "TENANT", "CONFIG")
"""Variables that stand for command-line flags."""
FOREIGN = ("TEST_", "SECRET_")
"""Prefixes left free, for the test suite and for secrets that settings name."""

Parsed = TypeVar("Parsed", bound=BaseModel)
StrPath = str | os.PathLike[str]


def load_settings(config: StrPath | Settings | None = None, kafka: str | None = None) -> Settings:
    """A settings object is taken as it is. A file is overridden by the environment."""
    if isinstance(config, Settings):
        settings = config
    else:
        named = config or os.environ.get(f"{PREFIX}CONFIG")
        path = Path(named or DEFAULT_FILE)
        settings = _read(path, Settings) if named or path.is_file() else Settings()
        settings = _with_environment(settings, os.environ)
    if kafka:
        section = settings.kafka.model_copy(update={"bootstrap": kafka})
        settings = settings.model_copy(update={"kafka": section})
    return settings


def load_policy(path: StrPath, tenant_id: str | None = None) -> GatePolicy:
    """With `tenant_id` it is that tenant's own, and the file may name no other."""
    policy = _read(Path(path), GatePolicy)
    if tenant_id is None:
        return policy
    if policy.tenant not in (None, tenant_id):
        raise InvalidInputError(f"{path} is for tenant {policy.tenant!r}, not {tenant_id!r}.")
    try:
        return GatePolicy.model_validate(dict(policy) | {"tenant": tenant_id})
    except ValidationError as error:
        raise InvalidInputError(explain(error)) from None


def as_toml(model: BaseModel) -> str:
    """Settings or a policy, in the form that these functions read."""
    return "\n".join(_table(model.model_dump(mode="json"), []))


def _table(values: dict[str, Any], path: list[str]) -> list[str]:
    lines = [
        f"# {key} =" if value is None else f"{key} = {json.dumps(value, ensure_ascii=False)}"
        for key, value in values.items()
        if not isinstance(value, dict)
    ]
    if lines and path:
        lines = ["", f"[{'.'.join(path)}]", *lines]
    for name, section in values.items():
        if isinstance(section, dict):
            bare = re.fullmatch(r"[A-Za-z0-9_-]+", name)
            lines += _table(
                section, [*path, name if bare else json.dumps(name, ensure_ascii=False)]
            )
    return lines


def _read(path: Path, model: type[Parsed]) -> Parsed:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return model.model_validate(tomllib.loads(text))
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path} is not UTF-8 text.") from None
    except tomllib.TOMLDecodeError as error:
        raise InvalidInputError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        key = [str(part) for part in problem["loc"]]
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            known = [*model.model_fields, *_keys(model).values()]
            cause = "unknown key" + _suggestion(".".join(key), known)
        line = _line_of(key, path.read_text(encoding="utf-8-sig"))
        raise InvalidInputError(f"{path}, line {line}: {'.'.join(key)}: {cause}") from None


def _line_of(key: list[str], text: str) -> int:
    """The line that sets a key, or else the one that opens the nearest table around it."""
    best, depth, table = 1, 0, list[str]()
    for number, line in enumerate(text.splitlines(), 1):
        found = re.match(r"""\s*(\[*)([\w.\-"' ]+)[\]=]""", line)
        if not found:
            continue
        names = [name.strip("\"' ") for name in found[2].split(".")]
        table = names if found[1] else table
        named = names if found[1] else table + names
        if len(named) > depth and key[: len(named)] == named:
            best, depth = number, len(named)
    return best


def _keys(model: type[BaseModel]) -> dict[str, str]:
    """Each dotted key, by the name of its variable."""
    dotted: list[str] = []
    for name, field in model.model_fields.items():
        section = type(field.default).model_fields if isinstance(field.default, BaseModel) else None
        dotted += [f"{name}.{key}" for key in section] if section else [name]
    return {PREFIX + key.replace(".", "_").upper(): key for key in dotted}


def _suggestion(wrong: str, known: list[str]) -> str:
    close = difflib.get_close_matches(wrong, known, 1)
    return f" (did you mean {close[0]}?)" if close else ""


def _with_environment(settings: Settings, environment: Mapping[str, str]) -> Settings:
    keys = _keys(Settings) | {f"{PREFIX}KAFKA": "kafka.bootstrap"}
    values = settings.model_dump()
    set_by: dict[str, str] = {}
    unknown: list[str] = []
    for variable, value in environment.items():
        name = variable.removeprefix(PREFIX)
        if name == variable or name in NOT_SETTINGS or name.startswith(FOREIGN) or not value:
            continue
        if key := keys.get(variable.replace("__", "_")):
            section, _, field = key.rpartition(".")
            (values[section] if section else values)[field] = value
            set_by[key] = variable
        else:
            unknown.append(variable)
    secrets = values["extractor"]["api_key_env"], values["kafka"]["sasl_password_env"]
    for variable in unknown:
        if variable not in secrets:
            hint = _suggestion(variable, [*keys, *(PREFIX + name for name in NOT_SETTINGS)])
            raise InvalidInputError(f"{variable} is not a memweir setting{hint}")
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        cause = problem["msg"].removeprefix("Value error, ")
        raise InvalidInputError(f"{set_by.get(key, key)}: {cause}") from None
