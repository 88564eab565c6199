"""Running the workflow from the page, and telling how far it has come."""

import re
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from milcam.errors import InputError
from milcam.io.files import Record, write_json
from milcam.settings.loading import Layer

FOLDER = Path("results", "logs", "page")
LAST_WORDS = 600  # characters


class Runner:
    def __init__(self, command: Callable[[Sequence[str]], list[str]], changes: Mapping[str, Layer]) -> None:
        """`changes` are to the study's config, by target."""
        self._command, self._changes = command, changes
        self._thread: threading.Thread | None = None
        self._targets: Sequence[str] = ()
        self._done, self._has_failed, self._started = 0, False, 0.0

    def start(self, targets: Sequence[str]) -> None:
        """One after the other: `predict` is planned from the model that it finds."""
        if self._thread and self._thread.is_alive():
            raise InputError("the workflow is running already.")
        for target in targets:
            write_json(FOLDER / f"{target}.json", self._changes.get(target, {}))
            (FOLDER / f"{target}.log").write_bytes(b"")
        self._targets, self._done, self._has_failed, self._started = targets, 0, False, time.time()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def progress(self) -> Record | None:
        if not self._thread:
            return None
        if (done := self._done) == len(self._targets):
            return {"state": "done"}
        log = FOLDER / f"{self._targets[done]}.log"
        text = _text(log)
        if self._has_failed:
            return {"state": "failed", "text": f"{_cause(text)}\nMore is in {log}."}
        finished, jobs = map(int, _last(r"(\d+) of (\d+) steps", text) or (0, 1))
        rule, own_log = _last(r"(?s)rule (\w+):\n.*?log: (\S+)", text) or ("planning", "")
        percent = int(["0", *re.findall(r"(\d+)%\|", _text(Path(own_log)))][-1])
        share = (done + min(1, (finished + percent / 100) / jobs)) / len(self._targets)
        step = f"{rule.replace('_', ' ')}{f', {percent} %' if 0 < percent < 100 else ''}"
        return {"state": "running", "share": share, "text": step, "seconds": round(time.time() - self._started)}

    def _run(self) -> None:
        for target in self._targets:
            command = self._command([target, "--nocolor", "--configfile", str(FOLDER / f"{target}.json")])
            with (FOLDER / f"{target}.log").open("wb") as log:
                if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, check=False).returncode:
                    self._has_failed = True
                    return
            self._done += 1


def _cause(text: str) -> str:
    """milcam's own message, if there is one."""
    return text[text.rfind("milcam: ") :][:LAST_WORDS].strip() if "milcam: " in text else text[-LAST_WORDS:].strip()


def _last(pattern: str, text: str) -> Sequence[str]:
    return next(reversed(re.findall(pattern, text)), ())


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
