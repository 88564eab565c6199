"""From config files and the command line to checked settings. Values stay text until their key's type reads them."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path

import yaml
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from milcam.errors import InputError, refuse
from milcam.settings.config import Settings
from milcam.settings.places import CONFIG, WORKFLOW_ROOT
from milcam.settings.section import Section

Layer = Mapping[str, object]


class _TextLoader(yaml.SafeLoader):
    """YAML's own guesses turn 045 into 37 and 2024_06 into 202406, and it lets a repeated key replace the first."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        names = [name.value for name, _ in node.value]
        for position, (name, _) in enumerate(node.value):
            if name.value in names[:position]:
                line = name.start_mark.line + 1
                raise InputError(f"{self.name}, line {line}: the key {name.value} stands twice. Join the two.")
        super().flatten_mapping(node)


def load_settings(*layers: Layer) -> Settings:
    """The workflow's defaults, under the current folder's own config file, under `layers`."""
    own = [read_yaml(path) for path in (WORKFLOW_ROOT / CONFIG, CONFIG) if path.is_file()]
    return resolve(*own, *layers)


def resolve(*layers: Layer) -> Settings:
    try:
        return Settings.model_validate(reduce(merged, [Settings().plain(), *layers]))
    except ValidationError as error:
        refuse(_explained(error))
        raise


def read_yaml(path: Path) -> Layer:
    content = _parsed(path.read_bytes(), str(path)) or {}
    if not isinstance(content, dict):
        raise InputError(f"{path}: holds no settings. Write one `key: value` a line.")
    return content


def from_command_line(arguments: Sequence[str]) -> list[Layer]:
    """`--config`'s pairs as they were typed. A path may hold anything, so only braces are read as YAML."""

    def layer(name: str, text: str) -> Layer:
        is_path = name in Settings.model_fields and Settings.model_fields[name].annotation in (Path, Path | None)
        return {name: text if is_path and text not in ("", "null", "~") else _parsed(text, f"--config {name}")}

    return [layer(*argument.split("=", 1)) for argument in arguments]


def merged(base: Layer, changes: Layer) -> Layer:
    result = dict(base)
    for name, value in changes.items():
        inner = base.get(name)
        # A section whose lines are all commented out is empty.
        is_section = isinstance(inner, Mapping) and (value is None or isinstance(value, Mapping))
        result[name] = merged(inner, value or {}) if is_section else value  # type: ignore[arg-type]
    return result


def declared_keys(section: type[Section] = Settings, prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every key by its dotted name, a section before its own keys."""
    for name, field in section.model_fields.items():
        yield prefix + name, field
        if isinstance(field.default, Section):
            yield from declared_keys(type(field.default), f"{prefix}{name}.")


def _parsed(text: bytes | str, source: str) -> object:
    try:
        loader = _TextLoader(text)
        loader.name = source
        return loader.get_single_data()
    except yaml.YAMLError as error:
        raise InputError(f"{source}: not valid YAML. Save it as UTF-8, and indent with spaces.\n{error}") from None


def _explained(error: ValidationError) -> list[str]:
    known, unknown = dict(declared_keys()), []
    wanted: dict[tuple[str, str], list[str]] = {}
    for problem in error.errors():
        path = [".".join(map(str, problem["loc"][: end + 1])) for end in range(len(problem["loc"]))]
        if problem["type"] == "extra_forbidden":
            unknown.append(f"Unknown config key {path[-1]}. {_nearest(path[-1], list(known))}")
            continue
        name = [name for name in path if name in known][-1]
        is_section = isinstance(known[name].default, Section)
        fault = "give its keys, as in {key: value}" if is_section else problem["msg"].partition(", unable")[0].lower()
        wanted.setdefault((name, repr(problem["input"])), []).append(fault)
    return unknown + [
        f"Config key {name} is {given}: {' or '.join(faults).replace('or input should be', 'or')}."
        + (f"\n  {name}: {known[name].description}." if known[name].description else "")
        for (name, given), faults in wanted.items()
    ]


def _nearest(wrong: str, known: list[str]) -> str:
    section, _, leaf = wrong.rpartition(".")
    siblings = [name.rpartition(".")[2] for name in known if name.rpartition(".")[0] == section]
    elsewhere = [name for name in known if name.endswith(f".{leaf.lower()}") or name == leaf.lower()]
    close = difflib.get_close_matches(leaf.lower(), siblings, n=1, cutoff=0.8 if elsewhere else 0.6) or elsewhere
    return f"Did you mean {' or '.join(close)}?" if close else f"The keys here are {', '.join(siblings)}."
