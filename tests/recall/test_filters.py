import pytest

from matsearch import Filters, MatsearchError

CASES = [
    (Filters(include="bi, TELLURIUM"), lambda hit: {"Bi", "Te"} <= hit.composition.keys()),
    (Filters(exclude=["Sb,As", "P"]), lambda hit: not {"Sb", "As", "P"} & hit.composition.keys()),
    (Filters(include="U"), lambda hit: "U" in hit.composition),
    (Filters(stable=True), lambda hit: hit.stability == "stable"),
    (Filters(semiconductor=True), lambda hit: "semiconductor" in hit.band_gap),
    (Filters(max_elements=1), lambda hit: len(hit.composition) == 1),
    (Filters(where="family=Perovskite"), lambda hit: hit.family == "perovskite"),
    (Filters(where="prototype~zintl"), lambda hit: "Zintl" in hit.prototype),
    (
        Filters(where=["spacegroup_number>=195", "spacegroup_number<200"]),
        lambda hit: 195 <= hit.spacegroup_number < 200,
    ),
    (Filters(where="measured_peak_zt>1"), lambda hit: hit.measured.peak_zt > 1),
    (Filters(where="measured_peak_zt<0.05"), lambda hit: hit.measured.peak_zt < 0.05),
    (Filters(where="measured_samples="), lambda hit: hit.measured is None),
    (Filters(where="ZT > 0.6"), lambda hit: hit.predicted.zt > 0.6),
    (Filters(where="zt_low>0.2"), lambda hit: hit.predicted.interval["zt"][0] > 0.2),
    (Filters(where="thermal_conductivity<0.6"), lambda hit: hit.predicted.thermal_conductivity < 0.6),
    (Filters(where="seebeck<-300"), lambda hit: hit.predicted.seebeck < -300),
    (Filters(where="extrapolated=false"), lambda hit: not hit.predicted.extrapolated),
]


@pytest.mark.parametrize(("filters", "holds"), CASES)
def test_a_filter_holds_for_every_hit_and_never_shortens_a_list(engine, filters, holds):
    for answer in (engine.similar("CoSb3", type="n", filters=filters), engine.search(filters=filters, temperature=700)):
        assert len(answer.results) == 15
        assert all(map(holds, answer.results))


@pytest.mark.parametrize("temperature", [600, 80, 380, 1030])
def test_the_shortlist_loses_nothing(engine, temperature):
    every = engine.search("telluride", top=10_000, temperature=temperature, rank="match").results
    best = sorted(every, key=lambda hit: (-hit.predicted.zt, hit.id))
    found = engine.search("telluride", top=40, temperature=temperature, rank="zt").results
    assert [hit.id for hit in found] == [hit.id for hit in best[:40]]
    for name in ("seebeck", "electrical_conductivity", "thermal_conductivity", "power_factor", "zt"):
        middle = sorted(getattr(hit.predicted, name) for hit in every)[len(every) // 2]
        passing = engine.search(
            "telluride", top=10_000, temperature=temperature, filters=Filters(where=f"{name}>{middle}")
        )
        assert {hit.id for hit in passing.results} == {hit.id for hit in every if getattr(hit.predicted, name) > middle}


def test_a_zero_dft_gap_alone_does_not_make_a_metal(engine):
    assert {engine.describe(name).query.band_gap for name in ("InSb", "CuInTe2", "Mg2Sn")} <= {
        "possible semiconductor",
        "semiconductor",
    }
    assert engine.describe("Cu").query.band_gap == "metal"


def test_different_prototype(engine):
    answer = engine.similar("TiNiSn", different_prototype=True)
    assert len(answer.results) == 15
    assert answer.query.prototype not in {hit.prototype for hit in answer.results}


def test_conditions_on_the_ranked_list(engine):
    assert [hit.rank for hit in engine.similar("PbTe", filters=Filters(where="rank>12"), top=3).results] == [13, 14, 15]
    assert [hit.rank for hit in engine.search(filters=Filters(where="rank>12"), top=3).results] == [13, 14, 15]


@pytest.mark.parametrize(
    ("filters", "blamed"),
    [
        (Filters(include="He,Au,Tc"), "--include He,Au,Tc"),
        (Filters(include="Bi,Te", max_elements=1), "--max-elements 1"),
        (Filters(stable=True, where="zt>50"), "--where 'zt>50'"),
        (Filters(where="stability=very unstable"), "--all"),
    ],
)
def test_an_empty_list_says_which_filter_emptied_it(engine, filters, blamed):
    for answer in (
        engine.similar("CoSb3", filters=filters),
        engine.search(filters=filters),
        engine.explore(filters=filters),
    ):
        assert answer.results == []
        assert blamed in answer.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": "Pb,Xx"}, "unknown element 'Xx'"),
        ({"exclude": "telurium"}, "did you mean tellurium"),
        ({"include": "Te", "exclude": "te"}, "in both"),
        ({"where": "zt"}, "not a comparison"),
        ({"where": "seebek>1"}, "did you mean seebeck"),
        ({"where": "zt>high"}, "needs one number"),
        ({"where": "formula>3"}, "holds text"),
        ({"where": "1;DROP TABLE entry--=1"}, "unknown column"),
    ],
)
def test_a_wrong_filter_is_named(engine, options, message):
    with pytest.raises(MatsearchError, match=message):
        engine.search(filters=Filters(**options))
