"""Textbook members and near misses of each family (model-labelled). A number picks the polymorph."""

from contextlib import suppress

from matsearch import MatsearchError

FAMILIES = {
    "perovskite": (
        "SrTiO3 BaTiO3 CaTiO3 PbTiO3 KNbO3 KTaO3 NaTaO3 LaAlO3 LaMnO3 GdFeO3 YAlO3:62 BiFeO3:161 BaZrO3 SrRuO3:62 "
        "LaCoO3 MgSiO3:62 KMgF3 NaMgF3 KCuF3 CsPbBr3 CsPbCl3 CsSnI3:221 CsGeBr3 BaZrS3 Cs2AgBiBr6 Cs2NaYCl6 "
        "Sr2FeMoO6 Ba2YNbO6 CaCu3Ti4O12",
        "FeTiO3:148 CaCO3 LiNbO3 MgSiO3:61 BaNiO3 CsNiCl3 YMnO3:185 Al2O3 ReO3 Sr2TiO4 K2PtCl6 Ca3PbO KClO3 BaCO3 "
        "Cu3Au CsPbI3:62",
    ),
    "spinel": (
        "MgAl2O4 ZnAl2O4 FeCr2O4 ZnFe2O4 Co3O4 Fe3O4 Mn3O4 LiMn2O4 CdCr2Se4 CuCr2S4 ZnGa2O4 MgCr2O4 Co3S4",
        "Mg2SiO4:62 BeAl2O4 CaFe2O4:62 CdGa2S4 Pb3O4 Zn2SiO4 BaAl2O4",
    ),
    "delafossite": ("CuFeO2 CuAlO2 CuCrO2 PdCoO2 PtCoO2 AgNiO2 CuScO2", "LiCoO2 NaCrS2 CuFeS2 AgCrSe2 LiAlO2"),
    "skutterudite": ("CoSb3 IrSb3 RhAs3 CoP3 LaFe4Sb12 CeRu4P12 PrOs4Sb12", "CoSb2 ReO3 CaCu3Ti4O12 FeGa3 WO3"),
    "half-Heusler": ("TiNiSn ZrNiSn NbFeSb TiCoSb YPtBi NiMnSb", "Fe2VAl Mg2Si TiNiSi ZrNiAl CoAsS"),
    "chalcopyrite": ("CuFeS2 CuInSe2 CuGaTe2 AgGaS2 ZnGeP2 CdSiP2", "ZnS Cu2ZnSnS4 CuSbS2 CdGa2S4"),
    "rock salt": ("NaCl MgO PbTe PbS TiN AgCl GeTe", "CsCl:221 ZnO NiAs SnSe CuCl"),
    "pyrite": ("FeS2 RuS2 PtAs2 CoS2 AuSb2", "FeSb2 MoS2 CO2:205 CaF2"),
    "tetradymite": ("Bi2Te3 Bi2Se3 Sb2Te3 Bi2Te2S", "Sb2Se3 Bi2S3 Mg3Sb2 La2O3"),
}


def wrongly_classed(engine, column, expected):
    wrong, count = [], 0
    for family, lists in FAMILIES.items():
        for name in lists[column].split():
            formula, _, number = name.partition(":")
            count += 1
            with suppress(MatsearchError):
                if (engine.describe(formula, spacegroup=number or None).query.family == family) == expected:
                    continue
            wrong.append(name)
    return wrong, count


def test_members_are_in_their_families(engine):
    wrong, count = wrongly_classed(engine, 0, True)
    assert len(wrong) <= 0.05 * count, wrong
    assert not {"CsPbBr3", "CaTiO3", "Cs2AgBiBr6"} & set(wrong)


def test_near_misses_are_not(engine):
    wrong, count = wrongly_classed(engine, 1, False)
    assert len(wrong) <= 0.05 * count, wrong
    assert not {"FeTiO3:148", "CaCO3"} & set(wrong)
