"""Where the workflow's files are, in a checkout or an installed package, and what a study folder holds."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
WORKFLOW_ROOT = _PACKAGE / "packaged" if (_PACKAGE / "packaged").is_dir() else _PACKAGE.parent.parent

CONFIG = Path("config", "config.yaml")
PROFILE = Path("slurm", "config.yaml")
SCHEMA = Path("workflow", "schemas", "config.schema.yaml")
