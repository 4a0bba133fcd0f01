#!/usr/bin/env python3
"""How quickly the UI answers: its first frame, keys during a job and among many runs, at rest."""

from __future__ import annotations

import argparse
import contextlib
import os
import pty
import select
import shutil
import signal
import statistics
import tempfile
import termios
import time
from collections.abc import Iterator
from pathlib import Path

from history import PROGRAM, make_large


class Terminal:
    def __init__(self, *arguments: str) -> None:
        self.started = time.perf_counter()
        self.pid, self.master = pty.fork()
        if not self.pid:
            termios.tcsetwinsize(0, (48, 160))
            os.execve(PROGRAM, [PROGRAM, *arguments], os.environ | {"TERM": "xterm-256color"})

    def wait_for(self, text: str) -> None:
        seen = b""
        while text.encode() not in seen:
            if not select.select([self.master], [], [], 60)[0]:
                raise SystemExit(f"'{text}' never came")
            seen += os.read(self.master, 1 << 16)

    def settle(self, seconds: float) -> None:
        until = time.perf_counter() + seconds
        while select.select([self.master], [], [], max(until - time.perf_counter(), 0))[0]:
            os.read(self.master, 1 << 16)

    def press(self, key: str) -> float:
        """Milliseconds until the key and then a ? have been answered.

        A job draws frames of its own, so only the help's text proves an answer.
        """
        start = time.perf_counter()
        os.write(self.master, f"{key}?".encode())
        self.wait_for("Everywhere")
        ms = (time.perf_counter() - start) * 1e3
        os.write(self.master, b"?")
        self.settle(0.04)
        return ms

    def switches(self) -> str:
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return " ".join(line for line in lines if "ctxt_switches" in line)


@contextlib.contextmanager
def opened(*arguments: str) -> Iterator[Terminal]:
    terminal = Terminal(*arguments)
    try:
        yield terminal
    finally:
        os.kill(terminal.pid, signal.SIGTERM)
        with contextlib.suppress(OSError):
            terminal.settle(5)
        os.waitpid(terminal.pid, 0)


def report(name: str, times: list[float], target: int) -> None:
    over = sum(ms > target for ms in times)
    print(
        f"{name:42} median {statistics.median(times):5.1f} ms, worst {max(times):5.1f} ms;"
        f" {over} of {len(times)} over {target}",
        flush=True,
    )


def first_frame(folder: Path, database: Path) -> None:
    library = folder / "hanging.so"
    shutil.copy(Path(PROGRAM).parent / "tests/libfaulty.so", library)
    Path(f"{library}.faults").write_text("hang:probe")
    times = []
    for _ in range(10):
        with opened("--icd", str(library), "--db", str(database)) as terminal:
            terminal.wait_for("quit")
            times.append((time.perf_counter() - terminal.started) * 1e3)
    report("first frame, while a driver hangs", times, 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", type=Path, help="as for history.py")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        database = given.db or folder / "runs.db"
        make_large(database)
        first_frame(folder, database)
        with opened("--db", str(database)) as terminal:
            terminal.wait_for("Score")
            keys = ["5", *"jjjGkkkg", *"sGsGsGsGsGs", "/node7\r", "G", "/\x15zzz\r", "/\x15\r"]
            keys += [*"mjcll", *"3llllll", *"4lssll"]
            report("keys, with 100,000 runs", [terminal.press(key) for key in keys * 2], 50)
            terminal.settle(1)
            before = terminal.switches()
            terminal.settle(3)
            print(
                f"at rest for 3 s, it {'never woke' if terminal.switches() == before else 'woke'}"
            )
            for start, what in (("2r", "a run"), ("x11tr", "a tuning")):
                terminal.press(start)
                times = [terminal.press(key) for key in "24l5j3" * 50]
                report(f"keys, during {what} of every workload", times, 50)


if __name__ == "__main__":
    main()
