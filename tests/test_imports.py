import subprocess
import sys

import crystals
import pytest


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip()


@pytest.mark.parametrize("order", ["usearch.index, onnxruntime", "onnxruntime, usearch.index"])
def test_usearch_and_onnxruntime_import_in_either_order(order):
    assert python(f"import matsearch, {order}; print('alive')") == "alive"


def test_telemetry_is_off_before_onnxruntime_is_imported():
    code = "import os; os.environ.pop('ORT_DISABLE_TELEMETRY', 0); import matsearch, sys"
    assert python(f"{code}; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)") == "1 False"


def test_queries_open_no_socket_unpickle_nothing_and_import_no_training_stack(tmp_path):
    crystals.structure("PbTe", Pb="Hg", Te="Po").to(tmp_path / "new.cif")
    code = f"""
import sys
events = []
sys.addaudithook(lambda event, _: event.startswith(("socket.", "pickle.")) and events.append(event))
from matsearch import Engine
engine = Engine()
engine.similar("CoSb3"), engine.similar({str(tmp_path / "new.cif")!r}), engine.predict("YbZn2Sb2")
engine.search("telluride"), engine.explore()
print(events, sorted({{"torch", "transformers", "optimum", "robocrys", "pandas", "scipy"}} & sys.modules.keys()))
"""
    assert python(code) == "[] []"
