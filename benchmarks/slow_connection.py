"""The timeline in Chromium on a slow connection, with proxies and with light proxies."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks import footage
from benchmarks.hardware import describe_hardware
from benchmarks.harness import launch_chromium, signed_in_page
from benchmarks.longtake import Longtake

TAKES = "sam2_02_cups.mp4", "sam2_01_dog.mp4", "sam2_05_default_juggle.mp4"
LATENCY_MS, STEPS, PATIENCE_MS = 40, 20, 300_000
NEVER_LIGHT = 'localStorage.setItem("longtake.light", JSON.stringify({ light: false, until: 9e15 }))'
# A stall is the browser's own report that it ran out of data after it had begun to play.
RECORDER = """
(() => {
  const on = (name, note) => addEventListener(name, ({ target }) => window.run && note(target), true);
  on("playing", () => (run.startedAt ??= performance.now()));
  on("waiting", (video) => run.startedAt && !video.seeking && run.stalls++);
  on("ended", ({ src }) => Object.assign(run, { endedAt: performance.now(), light: src.includes("light") }));
})();
"""


def play_through(page: Page) -> str:
    """Presses play as soon as there is a picture, and afterwards steps back from the end."""
    page.wait_for_selector("#stage[data-frame]", timeout=PATIENCE_MS)
    page.evaluate("window.run = { stalls: 0, pressedAt: performance.now() }")
    page.keyboard.press("Space")
    page.wait_for_function("() => run.endedAt", timeout=PATIENCE_MS)
    run = page.evaluate("run")
    page.wait_for_timeout(500)
    last, steps = int(page.locator("#frame").inner_text()), []
    for frame in range(last - 1, last - 1 - STEPS, -1):
        page.keyboard.press(",")
        steps.append(page.evaluate(f"stopwatch.until((shown) => shown.frame === {frame})")["sinceKeyDown"])
        page.wait_for_timeout(150)
    start_s, play_s = (run["startedAt"] - run["pressedAt"]) / 1000, (run["endedAt"] - run["startedAt"]) / 1000
    cells = "light" if run["light"] else "proxy", f"{start_s:.1f} s", f"{play_s:.1f} s", run["stalls"]
    return " | ".join(map(str, (*cells, f"{median(steps):.0f} ms")))


def visit(browser: Browser, tool: Longtake, kilobits: int, script: str, takes: int) -> None:
    with signed_in_page(browser, tool) as page:
        page.add_init_script(RECORDER + script)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Network.enable")
        rates = dict.fromkeys(("downloadThroughput", "uploadThroughput"), kilobits * 125)
        devtools.send("Network.emulateNetworkConditions", {"offline": False, "latency": LATENCY_MS, **rates})
        page.goto(tool.labelling_url())
        for _ in range(takes):
            result = play_through(page)
            name = page.locator("#video-name").text_content()
            print(f"| {kilobits / 1000:g} Mbit/s | {name} | {result} |", flush=True)
            tool.prepare_submit(page)
            page.keyboard.press(tool.submit_key)
            page.wait_for_function(
                "name => document.getElementById('video-name').textContent !== name", arg=name
            )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.slow_connection", description=__doc__)
    parser.add_argument("--kilobits", type=int, default=2000, metavar="N", help="a second (%(default)s)")
    options, tool = parser.parse_args(), Longtake()
    print("| Connection | Take | File | Until it plays | Plays for | Stalls | Frame step |")
    print(f"|{' --- |' * 7}")
    with tempfile.TemporaryDirectory(prefix="benchmark-connection-") as name, launch_chromium() as browser:
        try:
            tool.start(Path(name))
            for script, takes in ((NEVER_LIGHT, TAKES[:1]), ("", TAKES)):
                tool.add(list(map(footage.long_take, takes)))
                visit(browser, tool, options.kilobits, script, len(takes))
        finally:
            tool.stop()
    print(f"\n{describe_hardware()}.")


if __name__ == "__main__":
    main()
