"""Time and memory of `nb.load` on large CSV files, as ratios to `pandas.read_csv`: files.py [MB].

Each reading runs in a fresh process, after its imports. Time is CPU time, the best of seven.
Memory is the growth of the peak resident set, so this needs Linux or macOS.
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import nbss_teach as nb
import nbss_teach.files.tables  # imported here, so that it is not timed

# Whether the mixtures are rows, the number of columns, and the format of a number.
TABLES = {
    "8 mixtures in columns, 17 digits": (False, 8, "%.17g"),
    "8 mixtures in columns, 6 digits": (False, 8, "%.6g"),
    "named spectra of 1,000 points in rows": (True, 1000, "%.6g"),
}


def write(path, megabytes, in_rows, width, style):
    """A table of about that size, whose lines repeat but for their first cell."""
    values = np.random.default_rng(0).random((997, width))
    lines = [",".join(style % x for x in row) for row in values]
    names = [f"{400 + i / 2}" if in_rows else f"mixture {i + 1}" for i in range(width)]
    with path.open("w") as file:
        print("nm", *names, sep=",", file=file)
        for i in range(int(megabytes * 1e6 / (np.mean(list(map(len, lines))) + 10))):
            file.write(f"{f'spot {i}' if in_rows else 400 + i / 8},{lines[i % 997]}\n")


def measure(read, path):
    """CPU seconds and megabytes."""
    unit = 1e6 if sys.platform == "darwin" else 1e3
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    read(path)
    seconds = time.process_time() - start
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / unit


def main(megabytes=200):
    spawn = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(1, spawn, max_tasks_per_child=1)
    with TemporaryDirectory() as folder, pool:
        path = Path(folder, "table.csv")
        for name, form in TABLES.items():
            write(path, float(megabytes), *form)
            readers = [pd.read_csv, nb.load] * 7
            runs = np.array([pool.submit(measure, read, path).result() for read in readers])
            theirs, ours = runs[::2].min(axis=0), runs[1::2].min(axis=0)
            print(
                f"{name}: time {ours[0] / theirs[0]:.2f} ({ours[0]:.1f} s), "
                f"memory {ours[1] / theirs[1]:.2f} ({ours[1]:.0f} MB)",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
