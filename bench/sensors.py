#!/usr/bin/env python3
"""On an NVIDIA GPU: clscope's energy against NVML's own counter, and what its sensors cost."""

from __future__ import annotations

import argparse
import bisect
import ctypes
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any


class Counter:
    def __init__(self) -> None:
        self.nvml = ctypes.CDLL("libnvidia-ml.so.1")
        self.nvml.nvmlInit_v2()
        self.device = ctypes.c_void_p()
        self.nvml.nvmlDeviceGetHandleByIndex_v2(0, ctypes.byref(self.device))

    def joules(self) -> float:
        millijoules = ctypes.c_ulonglong()
        self.nvml.nvmlDeviceGetTotalEnergyConsumption(self.device, ctypes.byref(millijoules))
        return millijoules.value / 1000


def command(clscope: str, words: str) -> list[str]:
    return [clscope, *words.split(), "--json", "-q", "--no-store"]


def most_joules(steps: list[tuple[float, float]], seconds: float) -> float:
    """The most that the counter rose within any stretch of that length."""
    times = [at for at, _ in steps]
    most = 0.0
    for at, joules in steps:
        end = bisect.bisect_left(times, at + seconds)
        if end < len(steps):
            most = max(most, (steps[end][1] - joules) * seconds / (times[end] - at))
    return most


def check_energy(clscope: str, words: str, samples: int) -> None:
    counter = Counter()
    steps: list[tuple[float, float]] = []
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command(clscope, f"{words} --samples {samples}"), stdout=output)
        while process.poll() is None:
            joules = counter.joules()
            if not steps or joules != steps[-1][1]:
                steps.append((time.monotonic(), joules))
            time.sleep(0.005)
        output.seek(0)
        sensors = json.load(output)["runs"][0]["sensors"]
    own = sensors["energy_j"] * samples
    counted = most_joules(steps, sensors["watched_s"])
    print(f"{words}: {own:.0f} J, and {counted:.0f} J by the counter ({own / counted:.3f})")
    print(f"  {sensors}")


def measure(clscope: str, words: str, environment: dict[str, str]) -> tuple[float, Any]:
    start = time.monotonic()
    output = subprocess.check_output(command(clscope, words), env=environment)
    return time.monotonic() - start, json.loads(output)["runs"]


def check_cost(clscope: str, words: str, rounds: int, blind: dict[str, str]) -> None:
    seconds: dict[bool, list[float]] = {True: [], False: []}
    medians: dict[bool, list[float]] = {True: [], False: []}
    for turn in range(2 * rounds):
        has_sensors = turn % 4 in (1, 2)
        taken, runs = measure(clscope, words, dict(os.environ) if has_sensors else blind)
        assert has_sensors == any(run["sensors"] for run in runs)
        seconds[has_sensors].append(taken)
        medians[has_sensors].append(runs[-1]["median_ms"])
    for name, values in (("seconds", seconds), ("last median, ms", medians)):
        with_them, without = statistics.median(values[True]), statistics.median(values[False])
        print(
            f"{words}, {name}: {with_them:.4g} with sensors, {without:.4g} without "
            f"({with_them / without:.4f})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).parent.parent / "build/clscope"
    parser.add_argument("clscope", nargs="?", default=str(built))
    parser.add_argument("--rounds", type=int, default=4)
    options = parser.parse_args()
    check_energy(options.clscope, "run gemm --size 8192 --precision fp16", 1500)
    check_energy(options.clscope, "run reduce", 8000)
    with tempfile.TemporaryDirectory() as folder:
        # A library that cannot be loaded leaves clscope without NVML.
        (Path(folder) / "libnvidia-ml.so.1").write_text("")
        path = f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        blind = os.environ | {"LD_LIBRARY_PATH": path}
        check_cost(options.clscope, "run gemm --size 2048", options.rounds, blind)
        check_cost(options.clscope, "run", max(options.rounds // 4, 1), blind)


if __name__ == "__main__":
    main()
