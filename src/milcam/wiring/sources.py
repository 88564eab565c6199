"""The code that a script runs, so that an edit reruns exactly the rules whose result it can change.

It is followed name by name through the library, and read as syntax: comments, docstrings and layout do not count.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
TEMPLATES = PACKAGE / "report" / "templates"
WHOLE = "*"
# These compute no result, or one that a rule's params hold already.
UNWATCHED = (
    "wiring",
    "milcam.errors",
    "milcam.logs",
    "milcam.parallel",
    "milcam.provenance",
    "milcam.settings",
    "milcam.study.manifest",
    "milcam.wiring",
)

Name = tuple[Path, str]  # a file, and a name at its top level


@cache
def code_digest(source: Path, name: str = WHOLE) -> str:
    reached, pending = set(), [(source, name)]
    while pending:
        if (each := pending.pop()) not in reached:
            reached.add(each)
            pending += _uses(*each, source.parent)
    code = {text for each in reached for text in _texts(*each)}
    if any(path == TEMPLATES.with_name("page.py") for path, _ in reached):
        code |= {template.read_text(encoding="utf-8") for template in TEMPLATES.iterdir()}
    return hashlib.sha256(repr(sorted(code)).encode()).hexdigest()[:16]


def module_digest(address: str) -> str:
    """Of a library module, or of `module:name`."""
    module, _, name = address.partition(":")
    return code_digest(PACKAGE.parent / f"{module.replace('.', '/')}.py", name or WHOLE)


@cache
def _texts(source: Path, name: str) -> list[str]:
    """Imports from the library are left out, so that moving a function changes nothing."""
    texts = map(ast.unparse, _definitions(source).get(name, []))
    return [text for text in texts if not text.startswith("from milcam")]


@cache
def _uses(source: Path, name: str, scripts: Path) -> list[Name]:
    # Statements that define nothing run on import, whichever name is wanted.
    used = [(source, own) for own in (_definitions(source) if name == WHOLE else [""])]
    for node in (node for statement in _definitions(source).get(name, []) for node in ast.walk(statement)):
        if isinstance(node, ast.Name):
            used.append((source, node.id))
        elif isinstance(node, ast.ImportFrom):
            used += [found for alias in node.names for found in _imported(node.module or "", alias.name, scripts)]
    return used


def _imported(module: str, name: str, scripts: Path) -> Iterator[Name]:
    top = PACKAGE.parent if module.startswith("milcam") else scripts
    for address, own in ((module, name), (f"{module}.{name}", WHOLE)):
        path = top / f"{address.replace('.', '/')}.py"
        if path.is_file() and not any(f"{address}.".startswith(f"{unwatched}.") for unwatched in UNWATCHED):
            yield path, own


@cache
def _definitions(source: Path) -> dict[str, list[ast.stmt]]:
    """A file's top-level statements by the name that each defines, which is empty if it defines none."""
    tree, definitions = ast.parse(source.read_bytes()), defaultdict(list)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    for statement in tree.body:
        for name, part in _defined(statement):
            definitions[name].append(part)
    return dict(definitions)


def _defined(statement: ast.stmt) -> list[tuple[str, ast.stmt]]:
    if isinstance(statement, ast.ImportFrom):
        return [(alias.asname or alias.name, ast.ImportFrom(statement.module, [alias], 0)) for alias in statement.names]
    if isinstance(statement, ast.Import):
        return [(alias.asname or alias.name.partition(".")[0], ast.Import([alias])) for alias in statement.names]
    if isinstance(statement, ast.ClassDef | ast.FunctionDef):
        return [(statement.name, statement)]
    stored = [node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and type(node.ctx) is ast.Store]
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign) and stored
    return [(name, statement) for name in (stored if is_assignment else [""])]
