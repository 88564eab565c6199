"""The defaults file, the schema and the manual's tables, written from the declared keys.

python -m milcam.settings.reference
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import yaml
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from milcam.settings.config import Settings
from milcam.settings.loading import declared_keys
from milcam.settings.places import CONFIG, SCHEMA, WORKFLOW_ROOT
from milcam.settings.section import Section

MANUAL = CONFIG.with_name("README.md")
NOTICE = "Written from src/milcam/settings by `python -m milcam.settings.reference`."
MARK = f"<!-- {NOTICE} -->\n"


def reference_files() -> dict[Path, str]:
    by_hand = (WORKFLOW_ROOT / MANUAL).read_text(encoding="utf-8").partition(MARK)[0]
    return {
        CONFIG: "\n".join([f"# The default recipe. {NOTICE}", *_default_lines(), ""]),
        SCHEMA: f"# {NOTICE}\n" + yaml.safe_dump(Settings.model_json_schema(), default_flow_style=None, width=120),
        MANUAL: by_hand + MARK + "\n".join([*_table_lines(), ""]),
    }


def _default_lines() -> Iterator[str]:
    for name, field in declared_keys():
        start = "  " * name.count(".") + name.rpartition(".")[2]
        if isinstance(field.default, Section):
            yield f"{start}:" if "." in name else f"\n{start}:"
        else:
            yield f"{start}: {_default_text(field)}  # {field.description}"


def _table_lines() -> Iterator[str]:
    header = "\n| Key | Default | Meaning |\n|---|---|---|"
    yield "\n## Inputs and general keys\n" + header
    for name, field in declared_keys():
        if not isinstance(field.default, Section):
            own = name.partition(".")[2] or name
            yield f"| `{own}` | `{_default_text(field)}` | {field.description}{_choices(field.annotation)} |"
        elif "." not in name:
            yield f"\n## `{name}`\n" + header


def _default_text(field: FieldInfo) -> str:
    return yaml.safe_dump([to_jsonable_python(field.default)], default_flow_style=True, width=1000).strip()[1:-1]


def _choices(kind: object) -> str:
    if get_origin(kind) is tuple:
        return _choices(get_args(kind)[0])
    return f" ({', '.join(f'`{choice}`' for choice in get_args(kind))})" if get_origin(kind) is Literal else ""


if __name__ == "__main__":
    for path, text in reference_files().items():
        (WORKFLOW_ROOT / path).write_text(text, encoding="utf-8")
