import numpy as np
import pytest
import torch

from matsearch import Engine
from matsearch_export.ranker import physics


@pytest.fixture
def build_with_trained_models(run, textbook_files, tmp_path):
    options = ("--models", tmp_path / "models", "--out", tmp_path / "out", "--workers", 1)
    return lambda: run("matsearch-index", "build", textbook_files, *options)


def test_weighted_mobility_is_snyders_formula():
    seebeck, heat, sigma = 200.0, 600.0, 500.0
    s = seebeck / 86.17
    shape = np.exp(s - 2) / (1 + np.exp(-5 * (s - 1))) + 3 / np.pi**2 * s / (1 + np.exp(5 * (s - 1)))
    mobility = 331 * (sigma / 1000) * (heat / 300) ** -1.5 * shape
    found = physics.derive(torch.tensor([seebeck, mobility, 1.0]).log(), torch.tensor(heat))
    assert found[:2].tolist() == pytest.approx([seebeck, sigma], rel=1e-4)


@pytest.mark.parametrize("mobility", [10.0, 100.0, 500.0])
def test_no_doping_beats_the_best_one(mobility):
    rest, heat = torch.tensor([mobility, 0.8]).log(), torch.tensor(600.0)
    sizes = torch.cat([physics.best_log_seebeck(*rest, heat)[None], torch.linspace(4, 6.5, 200)])
    zt = physics.derive(torch.cat([sizes[:, None], rest.expand(201, 2)], dim=1), heat)[:, -1]
    assert zt[0] > 0.998 * zt.max()


def test_a_ranker_learns_a_labs_table_and_a_catalog_uses_it(run, data, build_with_trained_models, tmp_path):
    (tmp_path / "lab.csv").write_text(
        "formula,T,S,sigma,kappa\n" + "".join(f"MoS2,{t},-200,40,6\n" for t in (300, 500, 700))
    )
    ran = run(
        "matsearch-export",
        "train",
        "ranker",
        "--data",
        data,
        "--labels",
        tmp_path / "lab.csv",
        "--effort",
        0.04,
        "--out",
        tmp_path / "models",
    )
    assert ran.status == 0, ran.err
    assert b".py" not in (tmp_path / "models/ranker.onnx").read_bytes()[:20_000]
    build_with_trained_models()
    engine = Engine(tmp_path / "out")
    found = engine.predict("MoS2", temperature=500)
    assert (found.query.measured.samples, found.query.measured.types) == (1, ["n"])
    assert (found.predictions[0].seebeck, found.predictions[0].thermal_conductivity) == pytest.approx(
        (-200, 6), rel=0.3
    )
    assert [engine.predict(name).predictions[0].type for name in ("PbTeNa0.015", "PbTeI0.015")] == ["p", "n"]


def test_evaluate_sets_the_ranker_beside_its_baselines(run, data):
    ran = run("matsearch-export", "evaluate", "ranker", "--data", data, "--effort", 0.02, "--split", "formula")
    rows = [[cell.strip() for cell in line.split("|")[2:-1]] for line in ran.out.split("##")[1].splitlines()[4:8]]
    zt = {name: float(scores[-1]) for name, *scores in rows}
    assert list(zt) == ["matsearch", "mean", "boosted trees", "single-task networks"]
    assert zt["mean"] < 0.05 < 0.7 < min(zt["matsearch"], zt["boosted trees"])


def test_an_encoder_is_trained_exported_and_used(run, data, textbook_files, build_with_trained_models, tmp_path):
    run("matsearch-index", "describe", textbook_files, "--work", tmp_path / "work", "--workers", 1)
    ran = run(
        "matsearch-export",
        "train",
        "encoder",
        "--work",
        tmp_path / "work",
        "--data",
        data,
        "--effort",
        0.02,
        "--out",
        tmp_path / "models",
    )
    assert ran.status == 0, ran.err
    build_with_trained_models()
    hits = Engine(tmp_path / "out").similar("PbTe", top=3).results
    assert ("PbSe" in [hit.formula for hit in hits], hits[0].predicted) == (True, None)
    assert "no ranker" in run("matsearch", "predict", "PbTe", "--catalog", tmp_path / "out").err
