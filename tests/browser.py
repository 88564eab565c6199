"""The page, served from a thread and opened in Chromium."""

import re
import shutil
import subprocess
import sys
import threading
from contextlib import chdir, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from milcam.cli.opening import open_tabs
from milcam.page.server import make_server

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
LAPTOP = {"width": 1366, "height": 680}
expect.set_options(timeout=20_000)


@contextmanager
def chromium():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])  # emulating one is slow


@contextmanager
def tabs_of(browser):
    """Yield what opens an address. No page may throw an error or raise a dialog."""
    context, problems = browser.new_context(viewport=LAPTOP), []

    def opened(address):
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog))
        page.goto(address)
        return ready(page)

    try:
        yield opened
    finally:
        context.close()
    assert not problems


@contextmanager
def serving(study, first="images", tile_side=80, **changes):
    """Yield the address."""
    with chdir(study):
        server, address = make_server(open_tabs(first, [changes], tile_side), 0)
        threading.Thread(target=server.run, daemon=True).start()
        try:
            yield address
        finally:
            server.task_dispatcher.shutdown()
            server.trigger.pull_trigger(server.close)


@contextmanager
def running(study, *arguments):
    """Yield the address and the process of a real `milcam`, which is then killed outright."""
    command = [sys.executable, "-c", "from milcam.cli.main import main; main()", *arguments, "--no-browser"]
    with subprocess.Popen(command, cwd=study, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0], server
        finally:
            server.kill()


def ready(page):
    """Once all that is on the screen has its picture."""
    page.wait_for_selector("#single:visible #stage img, #grid:visible:not(:has(.layers:empty)) img")
    return page


def with_mask(page):
    """Once the mask is on the screen."""
    page.wait_for_selector("#overlay.painted")
    return page


def press(page, *keys, status="Saved"):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#status")).to_contain_text(status)


def selected(page):
    return page.locator("figure.selected:visible .title, #caption:visible .title").text_content()


def on_screen(page, x, y):
    """Where the middle of that pixel of the picture is."""
    box = ready(page).locator("#stage").bounding_box()
    scale = box["width"] / page.locator("#stage").evaluate("stage => stage.offsetWidth")
    return box["x"] + (x + 0.5) * scale, box["y"] + (y + 0.5) * scale


def drag(page, points):
    places = [on_screen(page, *point) for point in points]
    page.mouse.move(*places[0])
    page.mouse.down()
    for place in places[1:]:
        page.mouse.move(*place)
    page.mouse.up()
