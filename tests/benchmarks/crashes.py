"""Kill `build` and `add` at random moments, and check what is left: python crashes.py DATA FOLDER."""

import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from timing import BIN, sample_lines, timed

from matsearch import Engine
from matsearch.catalog.manifest import Manifest

KILLS = 30

data, folder = sys.argv[1], Path(sys.argv[2])
shutil.rmtree(folder, ignore_errors=True)
folder.mkdir(parents=True)
lines, out, seen = sample_lines(data, 800, None), folder / "out", Counter()
(folder / "old.jsonl").write_bytes(b"".join(lines[:200]))
(folder / "new.jsonl").write_bytes(b"".join(lines[200:]))


def start(*arguments):
    return subprocess.Popen([BIN / "matsearch-index", *arguments], stderr=subprocess.DEVNULL)


def reset():
    shutil.rmtree(out, ignore_errors=True)
    shutil.copytree(folder / "base", out)


start("build", folder / "old.jsonl", "--out", folder / "base").wait()
old = Manifest.read(folder / "base")
for command in (["build", folder / "new.jsonl", "--out", out], ["add", out, folder / "new.jsonl"]):
    reset()
    seconds, _ = timed(start(*command).wait)
    new = Manifest.read(out)
    for kill in range(KILLS // 2):
        reset()
        process = start(*command)
        if kill % 2:  # every other kill waits for the last stages, which are short and do the writing
            while process.poll() is None and not (out / ".work/draft/manifest.json").exists():
                time.sleep(0.002)
        time.sleep(random.uniform(0, 0.4 if kill % 2 else seconds))
        process.kill()
        process.wait()
        left = Manifest.read(out)
        assert left in (old, new) and Engine(out).info().catalog["size"] == left.size
        if left == old:
            assert start(*command).wait() == 0 and Manifest.read(out) == new
        seen[command[0], "the old catalog, then resumed to the same new one" if left == old else "the new catalog"] += 1
print(*(f"{count} kills of {name} left {what}" for (name, what), count in sorted(seen.items())), sep="\n")
