"""The page's server. It listens on loopback only, under a secret path, and knows images by their number alone."""

import logging
import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bottle
from waitress.server import create_server

from milcam.errors import InputError
from milcam.io.files import Record
from milcam.page.images import ImageTask
from milcam.page.task import Task
from milcam.settings.loading import load_settings

LOOPBACK = "127.0.0.1"
PAGE = Path(__file__).with_name("static")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def label(study: Path, tile_side: int | None, sequences: Path | None, port: int, opens_browser: bool) -> None:
    """Serve until interrupted."""
    os.chdir(study)
    task, secret = _task(tile_side, sequences), secrets.token_urlsafe(16)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a grid asks for all its pictures at once
    server: Any = create_server(application(task, secret), host=LOOPBACK, port=port, max_request_body_size=10**5)
    address = f"http://{LOOPBACK}:{server.effective_port}/{secret}/"
    print(f"Label at {address}\nEvery answer is saved at once. Press Ctrl+C here when you are done.", flush=True)
    # With no desktop, Python would start a text browser in this terminal.
    if opens_browser and (sys.platform != "linux" or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()


def _task(tile_side: int | None, sequences: Path | None) -> Task:
    config = load_settings()
    if sheet := sequences or (None if config.samples else config.sequences):
        from milcam.page.points import PointTask  # its video decoder is slow to load

        return PointTask(sheet)
    return ImageTask(config, tile_side)


def application(task: Task, secret: str) -> bottle.Bottle:
    app, saving, request = bottle.Bottle(), threading.Lock(), bottle.request

    def guarded(route: Callable[..., Any]) -> Callable[..., Any]:
        def respond(key: str, **parts: Any) -> Any:
            # Another site can reach loopback through the user's browser, but cannot forge these.
            host = request.get_header("Host", "")
            is_ours = host.rpartition(":")[0] in (LOOPBACK, "localhost") and secrets.compare_digest(
                key.encode(), secret.encode()
            )
            if not is_ours or (request.method == "POST" and request.get_header("Origin") != f"http://{host}"):
                bottle.abort(403, "Open the address that milcam label printed.")
            try:
                return route(**parts)
            except (InputError, OSError, ValueError, TypeError) as error:
                bottle.response.status = 400
                return {"error": str(error)}

        return respond

    def known(index: int) -> int:
        if not 0 <= index < len(task.items):
            bottle.abort(404)
        return index

    def changed(index: int | None) -> Record:
        return {
            "index": index,
            "answer": None if index is None else task.items[index]["answer"],
            "counts": task.counts(),
        }

    app.install(guarded)
    app.add_hook("after_request", lambda: bottle.response.headers.update(HEADERS))

    @app.get("/<key>/")
    @app.get(r"/<key>/<name:re:page\.(?:css|js)>")
    def page(name: str = "page.html") -> Any:
        return bottle.static_file(name, PAGE)

    @app.get("/<key>/items")
    def items() -> Record:
        return {"kind": task.kind, "items": task.items, "counts": task.counts()}

    @app.get("/<key>/picture/<index:int>")
    def picture(index: int) -> bytes:
        content = task.picture(known(index), "zoomed" in request.query)
        bottle.response.content_type = "image/jpeg"
        bottle.response.set_header("Cache-Control", "private, max-age=3600")
        return content

    @app.post("/<key>/answer/<index:int>")
    def answer(index: int) -> Record:
        with saving:
            task.answer(known(index), request.json)
            return changed(index)

    @app.post("/<key>/undo")
    def undo() -> Record:
        with saving:
            return changed(task.undo())

    return app
