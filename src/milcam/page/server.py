"""The page's server. It listens on loopback only, under a secret path, and knows images by their number alone."""

import base64
import gc
import itertools
import logging
import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import bottle
from cachetools import FIFOCache
from waitress.server import create_server

from milcam.errors import InputError
from milcam.io.files import Record
from milcam.page.tabs import Tabs
from milcam.page.task import NothingThere, Saved, Task

LOOPBACK = "127.0.0.1"
PAGE = Path(__file__).with_name("static")
MOST_UNDONE = 2000
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def serve(tabs: Tabs, port: int, opens_browser: bool) -> None:
    """Until interrupted."""
    server, address = make_server(tabs, port)
    print(f"Open {address}\nEvery answer is saved at once. Press Ctrl+C here when you are done.", flush=True)
    # With no desktop, Python would start a text browser in this terminal.
    if opens_browser and (sys.platform != "linux" or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    gc.freeze()  # or a collection would now and then walk the whole study, in the middle of an answer
    server.run()


def make_server(tabs: Tabs, port: int) -> tuple[Any, str]:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app, secret = bottle.Bottle(), secrets.token_urlsafe(16)
    app.install(_guard(secret))
    app.add_hook("after_request", lambda: bottle.response.headers.update(HEADERS))
    routes = Routes(tabs)
    app.get(["/<key>/", r"/<key>/<file:re:\w+\.(?:css|js)>"], callback=routes.file)
    app.get("/<key>/tabs", callback=routes.tab_names)
    app.get("/<key>/<tab>/list", callback=routes.listing)
    app.get("/<key>/<tab>/state", callback=routes.state)
    app.get("/<key>/<tab>/<layer:re:picture|mask>/<name>", callback=routes.layer)
    app.post("/<key>/<tab>/answer/<name>", callback=routes.answer)
    app.post("/<key>/<tab>/undo/<name>", callback=routes.undo)
    app.post("/<key>/<tab>/do/<action>", callback=routes.act)
    server: Any = create_server(app, host=LOOPBACK, port=port, threads=8, max_request_body_size=10**6)
    return server, f"http://{LOOPBACK}:{server.effective_port}/{secret}/"


class Routes:
    def __init__(self, tabs: Tabs) -> None:
        self._tabs, self._turn = tabs, threading.RLock()  # one request at a time, but for pictures
        self._undoings: FIFOCache[tuple[str, str, int], Saved] = FIFOCache(MOST_UNDONE)
        self._tickets = itertools.count()

    def file(self, file: str = "page.html") -> Any:
        # Windows may have been taught that .js is plain text, which a browser refuses to run.
        return bottle.static_file(file, PAGE, mimetype="text/javascript" if file.endswith(".js") else True)

    def tab_names(self) -> Record:
        return {"tabs": self._tabs.offered(), "first": self._tabs.first}

    def listing(self, tab: str) -> Record:
        with self._turn:
            return self._task(tab).listing(dict(bottle.request.query.decode()))

    def state(self, tab: str) -> Record:
        with self._turn:
            self._task(tab).refresh()
            return self._state(tab, filter(None, bottle.request.query.get("names", "").split(",")))

    def layer(self, tab: str, layer: str, name: str) -> bytes:
        task, item = self._task(tab), self._item(tab, name)
        content = (task.picture if layer == "picture" else task.overlay)(item, "full" in bottle.request.query)
        bottle.response.content_type = "image/jpeg" if layer == "picture" else "image/png"
        bottle.response.set_header("Cache-Control", "private, max-age=3600" if layer == "picture" else "no-store")
        return content

    def answer(self, tab: str, name: str) -> Record:
        with self._turn:
            body, ticket = bottle.request.json, next(self._tickets)
            saved = self._task(tab).save(self._item(tab, name), body["seen"], body["answer"])
            self._undoings[tab, name, ticket] = saved
            return self._changed(tab, name, saved) | {"ticket": ticket}

    def undo(self, tab: str, name: str) -> Record:
        with self._turn:
            if (saved := self._undoings.get((tab, name, bottle.request.json["ticket"]))) is None:
                raise InputError("that lies too far back to be undone.")
            saved.undo()
            return self._changed(tab, name, saved)

    def act(self, tab: str, action: str) -> Record:
        with self._turn:
            self._task(tab).actions().get(action, lambda: bottle.abort(404))(**bottle.request.json)
            return self._state(tab, [])

    def _changed(self, tab: str, name: str, saved: Saved) -> Record:
        state = self._state(tab, [name])
        if saved.box and (patch := self._task(tab).patch(self._item(tab, name), saved.box)):
            state["patch"] = {"box": saved.box, "source": f"data:image/png;base64,{base64.b64encode(patch).decode()}"}
        return state

    def _state(self, tab: str, names: Iterable[str]) -> Record:
        task, items = self._task(tab), {name: self._item(tab, name) for name in names}
        summary = task.summary()
        cards = {name: task.card(item) | {"answer": task.answer(item)} for name, item in items.items()}
        return {"cards": cards, "summary": summary}

    def _task(self, tab: str) -> Task[Any]:
        return self._tabs.task(tab) if tab in self._tabs.makers else bottle.abort(404)

    def _item(self, tab: str, name: str) -> Any:
        with suppress(LookupError, ValueError):
            return self._task(tab).item(name)
        bottle.abort(404)


def _guard(secret: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def guarded(route: Callable[..., Any]) -> Callable[..., Any]:
        def respond(key: str, **parts: str) -> Any:
            # Another site can reach loopback through the user's browser, but cannot forge these. Any port will do,
            # since a forwarded one has another number.
            request = bottle.request
            host = request.get_header("Host", "")
            is_local = host.rpartition(":")[0] in (LOOPBACK, "localhost", "[::1]")
            is_own_page = request.method != "POST" or request.get_header("Origin") == f"http://{host}"
            if not (is_local and is_own_page and secrets.compare_digest(key.encode(), secret.encode())):
                bottle.abort(403, "Open the address that milcam printed.")
            try:
                return route(**parts)
            except (InputError, OSError, ValueError, LookupError, TypeError) as error:
                bottle.response.status = 400
                return {"error": str(error), "is_hint": isinstance(error, NothingThere)}

        return respond

    return guarded
