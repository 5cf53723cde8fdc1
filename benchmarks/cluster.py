"""What a unit of work and its data cost on a Dask cluster, and what that implies for large ones.

    python benchmarks/cluster.py

starts a scheduler and one worker on this machine's loopback. Only the two costs are measured.
The gains are a projection from them.
"""

import logging
import operator
import time
from math import ceil
from statistics import median

import numpy as np
from distributed import LocalCluster

from evalspec.execution.executors import executor

UNITS = 500
MEGABYTES = 80
REPEATS = 5
NETWORK = 110e6  # bytes a second: a gigabit link, which is slower than loopback
JOBS = [  # seconds for each unit, units, megabytes of data
    (0.01, 11, 1),
    (0.01, 1000, 1),
    (1, 11, 1),
    (1, 1000, 1),
    (1, 1000, 80),
    (60, 11, 80),
    (60, 1000, 80),
    (60, 1000, 800),
]


def seconds(running, shared, units):
    start = time.perf_counter()
    list(running.map(operator.is_, shared, range(units)))
    return time.perf_counter() - start


def measure(address):
    start = time.perf_counter()
    with executor(cluster=address) as running:
        seconds(running, None, 1)
        connect = time.perf_counter() - start
        unit = median(seconds(running, None, UNITS) for _ in range(REPEATS)) / UNITS
        tables = (
            np.random.default_rng(seed).random(MEGABYTES * 125_000) for seed in range(REPEATS)
        )
        byte = median(seconds(running, table, 1) for table in tables) / (MEGABYTES * 1e6)
    return connect, unit, byte


def gain(job, workers, connect, unit, byte):
    """Over one core. The scheduler sends one copy after another, and handles one unit at a time."""
    each, units, megabytes = job
    sending = megabytes * 1e6 * (byte + (1 + workers) / NETWORK)
    working = max(ceil(units / workers) * (each + unit), units * unit)
    return each * units / (connect + sending + working)


def main():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=1, silence_logs=logging.CRITICAL, **options) as cluster:
        connect, unit, byte = costs = measure(cluster.scheduler_address)
    print(f"connecting {connect:.2f} s, a unit {unit * 1e3:.1f} ms, data {1e-6 / byte:.0f} MB/s\n")
    print("| Units | Each takes | Data | 10 workers | 100 workers |\n|---|---|---|---|---|")
    for job in JOBS:
        gains = " | ".join(f"{gain(job, workers, *costs):.1f}×" for workers in (10, 100))
        print(f"| {job[1]:,} | {job[0]:g} s | {job[2]} MB | {gains} |")


if __name__ == "__main__":
    main()
