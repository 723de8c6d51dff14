"""Install matsearch as a stranger would, and run the three headline uses from another folder.

python installed.py [wheel|git] [pip|uv] [PYTHON]. Where the system allows, the uses run with no network and with the
install mounted read-only.
"""

import json
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).resolve().parents[1]
MOST_MB, MOST_FILE_MB = 80, 50


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def built_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, CHECKOUT)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as zipped:
        assert max(each.file_size for each in zipped.infolist()) < MOST_FILE_MB * 1e6
    assert wheel.stat().st_size < MOST_MB * 1e6
    print(f"The wheel has {wheel.stat().st_size / 1e6:.0f} MB.")
    return wheel


def main(folder, source="wheel", installer="pip", python=sys.executable):
    target, venv = built_wheel(folder) if source == "wheel" else f"git+{CHECKOUT.as_uri()}", folder / "venv"
    run(python, "-m", "venv", venv)
    tool = [venv / "bin/pip", "install"] if installer == "pip" else ["uv", "pip", "install", "--python", venv]
    run(*tool, "--quiet", target)
    assert not list(venv.glob("lib/*/site-packages/torch*"))

    seal = ["unshare", "--net", "--mount", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"', venv]
    if subprocess.run(["env", *seal, "true"], capture_output=True).returncode:
        seal = []
    matsearch = [*seal, venv / "bin/matsearch"]
    assert "skutterudite" in run(*matsearch, "similar", "CoSb3", "--top", "15", cwd=folder)
    found = run("jq", "-c", "[.results[].rank]", input=run(*matsearch, "similar", "PbTe", "--json", cwd=folder))
    assert json.loads(found) == list(range(1, 16))
    assert "bromide" in run(*matsearch, "explore", "--cluster", "perovskite", cwd=folder)
    version = run(venv / "bin/python", "--version").strip()
    print(f"The {source} installs with {installer} on {version} and works{', offline and read-only' * bool(seal)}.")


with TemporaryDirectory() as aside:
    main(Path(aside), *sys.argv[1:])
