import pytest


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("similar Xx3", 1, "Xx"),
        ("similar missing.cif", 1, "no such file"),
        ("similar mp-99999999", 1, "not in this catalog"),
        ("similar PbTe --catalog nowhere", 1, "no catalog in nowhere"),
        ("predict --table missing.csv", 1, "missing.csv"),
        ("explore --cluster spinal", 1, "did you mean spinel"),
        ("explore --html nowhere/map.html", 1, "cannot be written"),
        ("simlar PbTe", 2, "did you mean similar"),
        ("similar", 2, "QUERY"),
        ("similar PbTe --tpo 3", 2, "--top"),
        ("similar PbTe --top 0", 2, "--top"),
        ("similar PbTe --json --csv", 2, "choose one"),
        ("similar PbTe --temperature 20", 2, "50 to 1500"),
        ("similar PbTe --csv --where zz>1", 2, "unknown column"),
        ("predict PbTe --temperature 900:300:100", 2, "rising range"),
        ("predict", 2, "either"),
    ],
)
def test_a_failure_is_one_line_and_a_status(run, arguments, status, message):
    ran = run("matsearch", *arguments.split())
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (status, "", 1)
    assert message in ran.err


@pytest.mark.parametrize(
    ("atoms", "lattice", "message"),
    [
        ("Na 0 0 0\nCl 0 0 0.01", "4 0 0 0 4 0 0 0 4", "overlap"),
        ("Na 0 0 0\nCl nan 2 2", "4 0 0 0 4 0 0 0 4", "nan"),
        ("Na 0 0 0\nCl 2 2 0", "4 0 0 0 4 0 4 4 0", "flat"),
        ("Na 0 0 0\nCl 2 2 2\0", "4 0 0 0 4 0 0 0 4", "binary"),
    ],
)
def test_an_impossible_structure_is_named(run, tmp_path, atoms, lattice, message):
    (tmp_path / "bad.xyz").write_text(f'2\nLattice="{lattice}"\n{atoms}\n')
    ran = run("matsearch", "similar", tmp_path / "bad.xyz")
    assert (ran.status, len(ran.err.splitlines())) == (1, 1)
    assert message in ran.err.removeprefix(f"error: {tmp_path}")


def test_cuda_gives_the_cpus_answer_or_a_clear_error(run):
    from matsearch.runtime import bulk_device

    ran = run("matsearch", "predict", "PbTe", "--device", "cuda", "--json")
    if bulk_device("auto") == "cpu":
        assert (ran.status, ran.out, len(ran.err.splitlines())) == (1, "", 1)
        assert "--device cpu" in ran.err
        return
    on_cpu = run("matsearch", "predict", "PbTe", "--json").objects[0]["predictions"][0]
    assert ran.objects[0]["predictions"][0]["zt"] == pytest.approx(on_cpu["zt"], rel=2e-3)
    assert run("matsearch", "info", "--device", "cuda", "--json").objects[0]["providers"][0] == "CUDAExecutionProvider"
