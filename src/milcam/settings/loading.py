"""The config, converted and checked by its schema."""

import difflib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from milcam.errors import InputError, refuse
from milcam.settings.places import CONFIG, SCHEMA, WORKFLOW_ROOT

Config = dict[str, Any]
PATH_KEYS = ("samples", "tile_labels", "exclusions", "model", "images", "traced_lengths", "sequences")


def read_yaml(path: Path) -> Config:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML. Save it as UTF-8, and indent with spaces.\n{error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: holds no settings. Write one `key: value` a line.")
    return content


def study_config(changes: Mapping[str, Any]) -> tuple[Config, Config]:
    """The workflow's defaults, under the current folder's own config file, under `changes`. Also the schema."""
    schema, own = read_yaml(WORKFLOW_ROOT / SCHEMA), read_yaml(CONFIG) if CONFIG.is_file() else {}
    return resolve(merged(merged(read_yaml(WORKFLOW_ROOT / CONFIG), own), changes), schema), schema


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Config:
    result = dict(base)
    for key, value in changes.items():
        both_nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        is_empty_section = value is None and isinstance(base.get(key), Mapping)  # all its lines are commented out
        result[key] = merged(base[key], value or {}) if both_nested or is_empty_section else value
    return result


def typed_paths(arguments: Sequence[str]) -> Config:
    """Paths as they were typed. Snakemake reads `model=2024_06` as the number 202406."""
    typed = dict(argument.split("=", 1) for argument in arguments if "=" in argument)
    return {key: value for key, value in typed.items() if key in PATH_KEYS and re.fullmatch(r"[\d_.e+-]+", value)}


def resolve(config: Mapping[str, Any], schema: Mapping[str, Any]) -> Config:
    """Convert the values that the command line delivers as text, then refuse what the schema does not allow."""
    converted: Config = _convert(config, schema)
    errors = jsonschema.Draft202012Validator(schema).iter_errors(converted)
    refuse([message for error in errors for message in _explain(error)])
    refuse(_conflicts(converted))
    return converted


def _conflicts(config: Config) -> list[str]:
    """What the schema allows key by key, but would fail only after the classifier had trained."""
    level, classifier = config["features"]["level"], config["classifier"]
    if classifier["crop"] is not None if level == "decoder" else level <= classifier["levels"]:
        return []
    return [f"Config key features.level: this classifier has no level '{level}'. Give 1 to {classifier['levels']}."]


def _convert(value: Any, schema: Mapping[str, Any]) -> Any:
    declared = schema.get("type", [])
    types = [declared] if isinstance(declared, str) else declared
    if isinstance(value, Mapping):
        return {key: _convert(value[key], schema.get("properties", {}).get(key, {})) for key in sorted(value, key=str)}
    if isinstance(value, list):
        return [_convert(item, schema.get("items", {})) for item in value]
    if isinstance(value, str):
        value = _from_text(value.strip(), types, schema.get("enum", []))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    if "number" in types:
        return float(value)  # 2 and 2.0 must not count as a changed parameter
    if "integer" in types:
        return int(value) if float(value).is_integer() else value
    return str(value) if "string" in types else value


def _from_text(text: str, types: list[str], choices: list[Any]) -> Any:
    if text.lower() in choices:
        return text.lower()
    if "null" in types and text.lower() in ("null", "~", ""):
        return None
    if "boolean" in types:
        return {"true": True, "yes": True, "false": False, "no": False}.get(text.lower(), text)
    if "number" in types or "integer" in types:
        with suppress(ValueError):
            return int(text) if text.isdigit() else float(text)
    return text


def _explain(error: Any) -> list[str]:
    section = [str(key) for key in error.absolute_path]
    if error.validator != "additionalProperties":
        return [f"Config key {'.'.join(section)}: {error.message}. config/README.md lists what it takes."]
    known = list(error.schema["properties"])
    messages = []
    for key in sorted(map(str, set(error.instance) - set(known))):
        close = difflib.get_close_matches(key.lower(), known, n=1)
        remedy = f"Did you mean {close[0]}?" if close else f"The keys here are {', '.join(known)}."
        messages.append(f"Unknown config key {'.'.join([*section, key])}. {remedy}")
    return messages
