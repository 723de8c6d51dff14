import json
import os
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import crystals
import pytest
from hypothesis import settings

from matsearch import Engine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"
os.environ.pop("MATSEARCH_CATALOG", None)
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(scope="session")
def engine():
    return Engine()


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the data folder beside the checkout")
    return SHARED


@pytest.fixture
def run(capsys, monkeypatch):
    """Run one of the three commands in this process."""

    def run(command, *arguments, stdin=""):
        from io import StringIO

        from matsearch.cli.views.terminal import console

        console.cache_clear()
        monkeypatch.setattr(sys, "argv", [command, *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", StringIO(stdin))
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            import_module(f"{command.replace('-', '_')}.cli").commands.run()
        return Ran(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def textbook_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("textbook")
    crystals.save(folder, *crystals.WYCKOFFS)
    return folder


@pytest.fixture(scope="session")
def _small_catalog(textbook_files, tmp_path_factory):
    from matsearch_index.build import Settings, build

    out = tmp_path_factory.mktemp("catalogs") / "small"
    build([textbook_files], out, settings=Settings(workers=1))
    return out


@pytest.fixture
def small_catalog(_small_catalog, tmp_path):
    """A catalog of the textbook crystals that a test may change."""
    return Path(shutil.copytree(_small_catalog, tmp_path / "small"))
