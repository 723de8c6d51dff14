import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from matsearch.errors import MatsearchError
from matsearch.inputs.capitals import MAX_LETTERS, MAX_READINGS
from matsearch.inputs.formula import MAX_LENGTH, parse_formula
from matsearch.inputs.grammar import MAX_DEPTH

SHARED_TABLE = Path(__file__).parents[2] / ".." / "shared" / "inputs" / "formulas.tsv"


def catalog_of(*formulas):
    def shares(composition):
        return {symbol: round(amount / sum(composition.values()), 6) for symbol, amount in composition.items()}

    held = [shares(parse_formula(formula)) for formula in formulas]
    return lambda composition: shares(composition) in held


@pytest.mark.parametrize(
    "text",
    [
        "Mg2Si",
        "Mg₂Si",
        "Ｍｇ２Ｓｉ",
        "\tMg 2 Si\u200b ",
        '"Mg2Si1",',
        "Mg(2)Si",
        "Mg_2Si",
        "Mg<SUB>2</SUB>Si",
        "Mg&lt;sub&gt;2&lt;/sub&gt;Si",
        r"\ce{Mg2Si}",
        r"${\mathrm{Mg}}_{2}\mathrm{Si}$",
        r"$\alpha$-Mg\textsubscript{2}Si",
        "p-type γ'-Mg2Si",
        "3C-Mg2Si",
        "Mg2Si (n-type)",
        "Mg2Sn0Si1",
        "mg2si",
        "MG2SI",
        "Mg2si",
        "Мg2Si",  # a Cyrillic first letter
    ],
)
def test_typography_does_not_change_the_composition(text):
    assert list(parse_formula(text).items()) == [("Mg", 2), ("Si", 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Al2(SO4)3", {"Al": 2, "S": 3, "O": 12}),
        ("Na3{Co[NO2]6}", {"Na": 3, "Co": 1, "N": 6, "O": 12}),
        (r"$\mathrm{FeSb}_2$", {"Fe": 1, "Sb": 2}),
        ("(GeTe)0.8(GeSe)0.2", {"Ge": 1, "Te": 0.8, "Se": 0.2}),
        ("0.8 GeTe – 0.2 GeSe", {"Ge": 1, "Te": 0.8, "Se": 0.2}),
        ("(GeTe)0.8+(GeSe)0.2", {"Ge": 1, "Te": 0.8, "Se": 0.2}),
        ("Mg2(Si0.3,Sn0.7)", {"Mg": 2, "Si": 0.3, "Sn": 0.7}),
        ("Si0,8Ge0,2", {"Si": 0.8, "Ge": 0.2}),
        ("Si0·8Ge0·2", {"Si": 0.8, "Ge": 0.2}),
        ("Si 0 . 8 Ge .2", {"Si": 0.8, "Ge": 0.2}),
        ("Si0.80(2)Ge0.20(2)", {"Si": 0.8, "Ge": 0.2}),
        ("si0.8ge0.2", {"Si": 0.8, "Ge": 0.2}),
        ("La2/3TiO3", {"La": 2 / 3, "Ti": 1, "O": 3}),
        ("SnSeBr2e-06", {"Sn": 1, "Se": 1, "Br": 2e-6}),
        ("MgSO4.7H2O", {"Mg": 1, "S": 1, "O": 11, "H": 14}),
        ("MgSO₄7H₂O", {"Mg": 1, "S": 1, "O": 11, "H": 14}),
        ("MgSO4 * 7 H2O", {"Mg": 1, "S": 1, "O": 11, "H": 14}),
        ("CaSO4.0.5H2O", {"Ca": 1, "S": 1, "O": 4.5, "H": 1}),
        ("CaSO4·½H2O", {"Ca": 1, "S": 1, "O": 4.5, "H": 1}),
        ("2CaO·SiO2", {"Ca": 2, "O": 4, "Si": 1}),
        ("NaOD", {"Na": 1, "O": 1, "H": 1}),
        ("KSCN", {"K": 1, "S": 1, "C": 1, "N": 1}),
        ("C60", {"C": 60}),
    ],
)
def test_amounts_are_added_up_as_written(text, expected):
    assert parse_formula(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("Mg2(Si,Sn)", "shares of Si and Sn"),
        ("Al2(SO4", "unclosed bracket"),
        ("Al2[SO4)3", "unclosed bracket"),
        ("SO4)3", "closes nothing"),
        ("ZnO:Al", "dopant Al"),
        ("Al-doped ZnO", "dopant Al"),
        ("ZnO(Al)", "dopant Al"),
        ("SnSe-3 wt% SiC", "percentage"),
        ("Si1-xGex", "variable x"),
        ("YbyCo4Sb12", "variable y"),
        ("MgSO4·nH2O", "variable n"),
        (r"CeO$_{2-\delta}$", "variable δ"),
        ("Si02", r"letter O .*\(SiO2\)"),
        ("Fe203", r"\(Fe2O3\)"),
        ("Mg0", r"\(MgO\)"),
        ("Ag20", r"\(Ag2O\)"),
        ("Ge–Sb–Te", "chemical system"),
        ("GeTe-SnTe", "share of each part"),
        ("GeTe/SnTe", "composite"),
        ("SnSe NPs", "NPs is a label"),
        ("SnSe SnS", "space parts"),
        ("70Cu30Ni", "leading number"),
        ("70Cu-30Ni", "by weight"),
        ("MgO.2SiO2", "between oxides"),
        ("Cu2·1Se", "decimals"),
        ("Cu²⁺", "superscript"),
        ("Cu2+", "charge"),
        ("Ge(100)", "crystal face"),
        ("Ge0.9.5Te", "not a number"),
        ("Ge1 2Te", "follows another|space parts"),
        ("Mg2Sx", "variable x"),
        ("Mg2Qi", "unknown element Qi"),
        ("TiCoSn0.2b0.8", "not a chemical formula"),
        ("perovskite", "not a chemical formula"),
        ("carbon", "not a chemical formula"),
        ("Si9999999", "between"),
        ("Si0.0", "zero"),
        ("mgco3", "MgCo3 or MgCO3"),
        ("PB0.9SN0.1S", "Pb0.9Sn0.1S"),
    ],
)
def test_what_fixes_no_composition_is_refused_with_its_cause(text, cause):
    with pytest.raises(MatsearchError, match=cause):
        parse_formula(text)


@pytest.mark.parametrize(
    ("text", "expected"), [("mgco3", "MgCO3"), ("sni2", "SnI2"), ("INSB", "InSb"), ("HF", "HF"), ("KSCN", "KSCN")]
)
def test_the_catalog_settles_doubtful_capitals(text, expected):
    known = catalog_of("MgCO3", "SnI2", "InSb", "Hf", "KSCN", "KScN")
    assert parse_formula(text, known) == parse_formula(expected)


@pytest.mark.parametrize(("text", "readings"), [("csi", "CsI or CSi"), ("hf", "Hf or HF")])
def test_two_real_readings_stay_ambiguous(text, readings):
    with pytest.raises(MatsearchError, match=readings):
        parse_formula(text, catalog_of("CsI", "SiC", "Hf"))


def test_look_ups_are_bounded_and_a_clean_formula_makes_none():
    asked = []
    parse_formula("InSb", asked.append)
    assert not asked
    with pytest.raises(MatsearchError):
        parse_formula("cosin" * (MAX_LETTERS // 5), asked.append)
    assert 0 < len(asked) <= MAX_READINGS


def test_limits_are_stated_and_exact():
    assert parse_formula("(" * MAX_DEPTH + "SiC" + ")" * MAX_DEPTH) == {"Si": 1, "C": 1}
    with pytest.raises(MatsearchError, match=f"limit of {MAX_DEPTH}"):
        parse_formula("(" * (MAX_DEPTH + 1) + "SiC" + ")" * (MAX_DEPTH + 1))
    with pytest.raises(MatsearchError, match="limit of 1,000"):
        parse_formula("C" * (MAX_LENGTH + 1))
    with pytest.raises(MatsearchError, match=f"over {MAX_LETTERS} letters"):
        parse_formula("c" * (MAX_LETTERS + 1))


def test_a_clean_query_loads_no_heavy_or_rare_module():
    script = (
        "import sys; from matsearch.inputs import files, formula;"
        "files.looks_like_structure_file('InSb'); formula.parse_formula('Mg2(Si0.3Sn0.7)'); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "gemmi", "pymatgen", "matsearch.inputs.typography"} & set(loaded)


@pytest.mark.skipif(not SHARED_TABLE.exists(), reason="needs ../shared")
def test_the_reference_spellings():
    with SHARED_TABLE.open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in rows:
        if row["expected"].startswith("error"):
            with pytest.raises(MatsearchError):
                parse_formula(row["input"])
        elif not row["input"].lower().startswith("mp-"):  # an id, not a formula
            assert parse_formula(row["input"]) == pytest.approx(json.loads(row["expected"])), row["input"]
