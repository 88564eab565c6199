"""Which library files a script runs, so that editing one reruns exactly the rules that use it."""

import ast
import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
TEMPLATES = PACKAGE / "report" / "templates"


def code_digest(script: Path) -> str:
    """By content, so that moving or reinstalling the workflow reruns nothing."""
    modules = library_files(script)
    templates = sorted(TEMPLATES.iterdir()) if TEMPLATES.with_name("page.py") in modules else []
    return hashlib.sha256(b"".join(path.read_bytes() for path in [script, *modules, *templates])).hexdigest()[:16]


def module_digest(module: str) -> str:
    return code_digest(PACKAGE.parent / f"{module.replace('.', '/')}.py")


def library_files(script: Path) -> list[Path]:
    found: set[Path] = set()
    pending = [script]
    while pending:
        fresh = _imports(pending.pop(), script.parent) - found
        found |= fresh
        pending += fresh
    return sorted(found)


@cache
def _imports(source: Path, scripts: Path) -> frozenset[Path]:
    modules = []
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    paths = (
        (PACKAGE.parent if module.startswith("milcam.") else scripts) / f"{module.replace('.', '/')}.py"
        for module in modules
    )
    return frozenset(path for path in paths if path.is_file())
