#!/usr/bin/env python3
"""The database and the UI with 100,000 runs and a million trials, and the gate's error rates."""

from __future__ import annotations

import argparse
import json
import os
import sqlite3
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = str(Path(__file__).parent.parent / "build/clscope")
RUNS, TUNINGS, TRIALS, HOSTS = 100_000, 1000, 1000, 100


def call(database: Path, command: str) -> int:
    whole = [PROGRAM, *command.split(), "--db", str(database), "-q"]
    return subprocess.run(whole, stdout=subprocess.DEVNULL).returncode


def make_large(database: Path) -> None:
    """Copies of real records, with other hosts, dates, problems and times."""
    if database.exists():
        return
    for command in ("gemm --size 256", "net --shape 2x32", "su3 --size 6"):
        call(database, f"run {command} --samples 100")
    call(database, "tune gemm --size 256 --trials 4")
    with sqlite3.connect(database) as db:
        runs = db.execute("SELECT * FROM runs ORDER BY id").fetchall()
        records = db.execute("SELECT summary, details FROM records ORDER BY run").fetchall()
        trial = json.loads(db.execute("SELECT record FROM trials").fetchone()[0])
        for number in range(len(runs) + 1, RUNS + 1):
            tuning = number % (RUNS // TUNINGS) == 0
            which = 3 if tuning else number // 5 % 3
            row, summary = list(runs[which]), json.loads(records[which][0])
            started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1.7e9 + 300 * number))
            host, ms = f"node{number // 15 % HOSTS}", row[19] * (1 + number % 7 / 100)
            summary |= {"uid": str(number), "host": host, "started": started, "median_ms": ms}
            row[:3], row[5:7], row[19] = [number, str(number), number // 5 + 9], [started, host], ms
            db.execute("INSERT OR IGNORE INTO batches VALUES (?, ?)", (row[2], started))
            db.execute(f"INSERT INTO runs VALUES ({','.join('?' * len(row))})", row)
            record = (number, json.dumps(summary), records[which][1])
            db.execute("INSERT INTO records VALUES (?, ?, ?)", record)
            db.execute("INSERT INTO tags VALUES (?, ?)", (f"build-{number // 15}", number))
            for index in range(TRIALS if tuning else 0):
                trial["params"]["BLOCK_K"], trial["median_ms"] = index, ms * (1 + index * 37 % 101)
                values = (number, index, trial["median_ms"], json.dumps(trial))
                db.execute("INSERT INTO trials VALUES (?, ?, 'ok', ?, ?)", values)


def measure(database: Path, command: str) -> None:
    times, peak = [], 0
    for _ in range(5):
        start = time.perf_counter()
        # Through time(1), since a child of this process would count its memory as well.
        whole = ["time", "-f", "%M", PROGRAM, *command.split(), "--db", str(database)]
        done = subprocess.run(whole, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        times.append((time.perf_counter() - start) * 1e3)
        peak = max(peak, int(done.stderr.split()[-1]))
    print(f"{command:44}{statistics.median(times):8.1f} ms{peak / 1e3:8.1f} MB", flush=True)


def scale(database: Path) -> None:
    make_large(database)
    print(f"{os.path.getsize(database) / 1e6:.0f} MB; the targets are 100 ms and 50 MB")
    filters = ["", "gemm", "--kind tune", "--host node7", "--tag build-77", "--since 2024-06"]
    filters += ["-d nothing", "--match nothing", "--sort slowest", "--sort fastest", "net --trend"]
    for command in [
        *(f"history {words}" for words in filters),
        *(f"show {runs}" for runs in ("50005", "50000", "50000 --json", "last~3", "build-77")),
        *(f"compare {runs}" for runs in ("build-101 build-201", "last~4 last~1", "49900 50000")),
    ]:
        measure(database, command)


def gate(database: Path, what: str, slower: str, rounds: int) -> None:
    """Each round is held against the one before, as a CI job would be."""
    failed, caught, ratios = 0, 0, []
    for number in range(rounds + 1):
        call(database, f"run {what} --repeat 5 --defaults --tag same-{number}")
        if number:
            failed += (
                call(database, f"compare same-{number - 1} same-{number} --fail-slower 5") != 0
            )
        if number % 4 == 1:
            call(database, f"run {what} --repeat 5 --params {slower} --tag slow-{number}")
            words = f"compare same-{number} slow-{number} --fail-slower 5 --json --db {database}"
            done = subprocess.run([PROGRAM, *words.split()], stdout=subprocess.PIPE)
            caught += done.returncode == 4
            ratios.append(f"{1 / json.loads(done.stdout)['pairs'][0]['speedup']:.2f}")
    print(f"unchanged: {failed} of {rounds} failed the gate")
    print(f"{slower}: {caught} of {len(ratios)} failed it, being {' '.join(ratios)} times as slow")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", type=Path, help="keep the database here, or use the one that is")
    parser.add_argument(
        "--gate", nargs=2, metavar=("WHAT", "A=1,B=2"), help="with slower parameters"
    )
    parser.add_argument("--rounds", type=int, default=20)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        database = given.db or Path(folder) / "runs.db"
        if given.gate:
            gate(database, given.gate[0], given.gate[1], given.rounds)
        else:
            scale(database)


if __name__ == "__main__":
    main()
