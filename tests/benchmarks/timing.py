"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

BIN = Path(sys.executable).parent
# The thread settings that the command gives itself.
ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"}
BARE = [sys.executable, "-c", "import numpy, onnxruntime, usearch.index, click, rich.table"]

# A child's peak memory starts from its parent's, so a small process of its own starts and measures each command.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""


def once(command, stdin=b""):
    """Seconds and peak MB of a fresh process."""
    wrapped = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
    seconds, memory, status = subprocess.run(wrapped, input=stdin, env=ENVIRONMENT, capture_output=True).stdout.split()
    if int(status):
        raise SystemExit(f"{command} failed")
    return float(seconds), float(memory)


def cold(command, repeats=9, stdin=b""):
    """Median seconds, their ratio to the bare imports run in turn with it, and peak MB."""
    once(command, stdin)
    ours, bare = zip(*((once(command, stdin), once(BARE)[0]) for _ in range(repeats)), strict=True)
    seconds = median(each for each, _ in ours)
    return seconds, seconds / median(bare), max(memory for _, memory in ours)


def timed(job, *arguments, **options):
    start = time.perf_counter()
    result = job(*arguments, **options)
    return time.perf_counter() - start, result


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def head(*titles):
    print()
    row(*titles)
    print("|" + "---|" * len(titles))


def sample_lines(data, count, seed):
    """Random structures of the data, as JSON Lines."""
    import lzma
    import random

    lines = [
        line
        for path in sorted(Path(data).glob("materials/structures-*.xz"))
        for line in lzma.decompress(path.read_bytes()).splitlines(True)
    ]
    return random.Random(seed).sample(lines, min(count, len(lines)))
