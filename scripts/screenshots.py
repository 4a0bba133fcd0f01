#!/usr/bin/python3
"""Drives the UI in tmux and renders what it shows: the README's pictures, or with --all every page.

Needs tmux, python3-pil and fonts-dejavu-core.
"""

from __future__ import annotations

import argparse
import importlib
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono{}.ttf"
CELL_WIDTH, CELL_HEIGHT, BORDER = 9, 19, 8
DARK = {"paper": "#16181d", "ink": "#d8dee9", "dim": "#8a909c"}
LIGHT = {"paper": "#ffffff", "ink": "#000000", "dim": "#6b6b6b"}
COLOURS = {31: "#e0504f", 32: "#3faf5f", 35: "#c060d0", 36: "#20a8b8"}

# What the pictures show is measured first.
COMMANDS = [
    "run peak",
    "run net --batch 8 --repeat 3 --tag before",
    "tune gemm --budget 15s --strategy random",
    "tune gemm --budget 15s",
    "run gemm",
    "run net --batch 8 --repeat 2",
]
# Each page, the keys that lead to it from the one before, and texts of which it then shows one.
TOUR = [
    ("devices", "", "Score"),
    ("properties", "Right", "CL_PLATFORM_NAME"),
    ("side-by-side", "Right", "A is left|not two"),
    ("doctor", "d 1 d", "checks:"),
    ("form", "2 j j j j j j j Enter", "weights"),
    ("queue", "r", "Done: clscope run"),
    ("summary", "3", "Winrate"),
    ("kernels", "Right", "Calls"),
    ("layers", "Right", "Error"),
    ("timeline", "Right j j j j + +", "In queue"),
    ("samples", "Right", "Time from"),
    ("roofline", "Right", "FLOP/byte"),
    ("build", "Right", "Build options"),
    ("convergence", "4", "best so far"),
    ("trials", "Right j", "Of best"),
    ("effects", "Right", "Effects]"),
    ("failures", "Right", "Failures]"),
    ("history", "5 j", "Started UTC"),
    ("trend", "Right", "First id"),
    ("filter", "Left / tune Enter", "2 runs matching 'tune'"),
    ("comparison", "j m k c", "Speed-up"),
    ("help", "?", "Everywhere"),
]
PUBLISHED = ("timeline", "comparison", "devices")


def styled_runs(line: str, style: set[int]) -> Iterator[str]:
    """The texts between a line's escape sequences; `style` holds the codes in force for each."""
    for index, part in enumerate(re.split(r"\x1b\[([0-9;]*)m", line)):
        if index % 2 == 0:
            yield part
            continue
        for code in (int(word or 0) for word in part.split(";")):
            if code == 0:
                style.clear()
            elif 30 <= code <= 39:
                style.difference_update(range(30, 40))
            style.add(code)


def render(screen: str, columns: int, theme: dict[str, str], path: Path) -> None:
    image, draw, font = (importlib.import_module(f"PIL.Image{x}") for x in ("", "Draw", "Font"))
    fonts = [font.truetype(FONT.format(weight), 15) for weight in ("", "-Bold")]
    lines = screen.split("\n")[:-1]
    size = (columns * CELL_WIDTH + 2 * BORDER, len(lines) * CELL_HEIGHT + 2 * BORDER)
    picture = image.new("RGB", size, theme["paper"])
    canvas = draw.Draw(picture)
    style: set[int] = set()
    for row, line in enumerate(lines):
        x, y = BORDER, BORDER + row * CELL_HEIGHT
        for text in styled_runs(line, style):
            plain = theme["dim" if 2 in style else "ink"]
            ink = next((COLOURS[code] for code in style if code in COLOURS), plain)
            for letter in text:
                if 7 in style:
                    canvas.rectangle((x, y, x + CELL_WIDTH, y + CELL_HEIGHT - 1), ink)
                canvas.text(
                    (x, y), letter, theme["paper"] if 7 in style else ink, fonts[1 in style]
                )
                x += CELL_WIDTH
    picture.quantize(64).save(path, optimize=True)


def tour(command: list[str], socket: Path, columns: int, rows: int) -> Iterator[tuple[str, str]]:
    def tmux(*words: str) -> str:
        whole = ["tmux", "-u", "-S", str(socket), "-f", "/dev/null", *words]
        return subprocess.run(whole, check=True, capture_output=True, encoding="utf-8").stdout

    tmux("new-session", "-d", "-x", str(columns), "-y", str(rows), shlex.join(command))
    try:
        for name, keys, text in TOUR:
            tmux("send-keys", *keys.split())
            deadline = time.monotonic() + 45
            while not any(part in tmux("capture-pane", "-p") for part in text.split("|")):
                if time.monotonic() > deadline:
                    raise SystemExit(f"{name} never showed '{text}':\n{tmux('capture-pane', '-p')}")
                time.sleep(0.1)
            time.sleep(0.4)
            yield name, tmux("capture-pane", "-p", "-e", "-N")
    finally:
        tmux("kill-server")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every page, at 80x24 and 160x48")
    parser.add_argument("--light", action="store_true", help="on a light background")
    parser.add_argument("--out", type=Path, default=ROOT / "docs/images")
    parser.add_argument("--db", type=Path, help="keep the runs here, or use those that it has")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        database = given.db or Path(folder) / "runs.db"
        program = ["env", "LC_ALL=C.UTF-8", f"CLSCOPE_DB={database}", str(ROOT / "build/clscope")]
        for command in [] if database.exists() else COMMANDS:
            subprocess.run([*program, *command.split()], check=True, stdout=subprocess.DEVNULL)
        for columns, rows in [(80, 24), (160, 48)] if given.all else [(100, 30)]:
            for name, screen in tour(program, Path(folder) / f"tmux-{columns}", columns, rows):
                path = given.out / (f"{columns}-{name}.png" if given.all else f"{name}.png")
                if given.all or name in PUBLISHED:
                    render(screen, columns, LIGHT if given.light else DARK, path)


if __name__ == "__main__":
    main()
