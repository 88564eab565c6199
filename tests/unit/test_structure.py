import ast
import os
import subprocess
import sys

from support import ROOT

from milcam.wiring import sources

# A package imports only from the lines below its own.
LINES = """
cli
page report wiring example
compare turnover audit
stages predict track
lessons scoring traits
nets masks
study
settings sheets
io
errors logs parallel provenance
"""
HEIGHT = {name: -depth for depth, line in enumerate(LINES.splitlines()) for name in line.split()}


def test_imports_run_one_way():
    package, upward = ROOT / "src/milcam", []
    for source in set(package.rglob("*.py")) - {package / "__init__.py"}:
        own = source.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(source.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    top, used, *_ = f"{getattr(node, 'module', '')}.{alias.name}.".lstrip(".").split(".")
                    if top == "milcam" and used not in (own, "__version__") and HEIGHT[used] >= HEIGHT[own]:
                        upward.append(f"{source.relative_to(package)} imports {used}")
    assert not upward


def test_a_digest_follows_the_names_that_a_script_uses(tmp_path):
    def digest(helper):
        (folder := tmp_path / str(len(list(tmp_path.iterdir())))).mkdir()
        (folder / "script.py").write_text("from helper import used\nused()\n")
        (folder / "helper.py").write_text(helper)
        return sources.code_digest(folder / "script.py")

    helper = "LIMIT = 3\nOTHER = 4\ndef inner():\n    return LIMIT\ndef used():\n    return inner()\n"
    assert digest(helper.replace("4", "5")) == digest(helper) != digest(helper.replace("3", "5"))


def test_onnx_runtime_is_told_to_report_nothing_before_it_is_imported():
    code = "import os, sys, milcam; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split() == ["1", "False"]
