"""A hundred pairs that a solid-state textbook would call analogues (model-labelled).

The list was fixed before any encoder was tuned, and no pair in it is trained on. The first of a pair is the query.
"""

PAIRS = tuple(
    (pair.split("/")[0], pair.split("/")[1])
    for pair in """
    CoSb3/IrSb3 CoSb3/RhSb3 CoSb3/CoAs3 CoP3/RhP3 CeFe4Sb12/LaFe4Sb12 LaRu4P12/LaOs4P12
    PbTe/SnTe PbTe/PbSe PbSe/PbS SnTe/GeTe SnSe/SnS GeS/GeSe
    Bi2Te3/Sb2Te3 Bi2Te3/Bi2Se3 Sb2S3/Sb2Se3 Bi2S3/Sb2S3 GeSb2Te4/PbBi2Te4 TlBiSe2/TlBiTe2
    CuGaTe2/CuInTe2 CuInSe2/CuGaSe2 AgGaS2/AgGaSe2 ZnGeP2/CdGeAs2 Cu2ZnSnS4/Cu2ZnSnSe4 Cu3SbSe4/Cu3SbS4
    CuSbS2/CuBiS2 Cu3VS4/Cu3TaS4 CdGa2S4/ZnGa2Se4 BiCuSeO/BiCuSO LaFeAsO/SmFeAsO LaCuSO/LaCuSeO
    Mg3Sb2/Mg3Bi2 CaZn2Sb2/SrZn2Sb2 CaMg2Bi2/SrMg2Bi2 Ca5Al2Sb6/Ca5In2Sb6 ZnSb/CdSb K3Sb/Na3Sb
    Mg2Si/Mg2Ge Mg2Ge/Mg2Sn Li2O/Na2O Ag2S/Ag2Se La3Te4/Pr3Te4 TlInTe2/TlGaTe2
    TiNiSn/ZrNiSn ZrNiSn/HfNiSn NbFeSb/VFeSb TiCoSb/NbCoSn YPtBi/LuPtBi Fe2VAl/Fe2VGa Co2MnSi/Co2MnGe
    FeS2/RuS2 FeSb2/FeAs2 PtAs2/PtSb2 FeGa3/RuGa3 FeSi/CoSi MoSi2/WSi2 NbSi2/TaSi2
    Si/Ge GaAs/InP InSb/GaSb ZnSe/CdTe GaN/AlN CuCl/CuBr
    MoS2/WS2 MoSe2/WSe2 ZrS2/HfS2 SnS2/SnSe2 GaS/GaSe CdI2/PbI2 BiOCl/BiOBr
    SrTiO3/BaTiO3 KNbO3/KTaO3 LaFeO3/LaCrO3 CsPbBr3/CsSnBr3 KMgF3/KZnF3 Cs2AgBiBr6/Cs2AgBiCl6 LiNbO3/LiTaO3
    MgAl2O4/ZnAl2O4 CdCr2S4/CdCr2Se4 CuAlO2/CuGaO2 LiCoO2/LiNiO2 LiFePO4/LiMnPO4 Y2Ti2O7/Gd2Ti2O7
    SnO2/GeO2 Al2O3/Cr2O3 ZrO2/HfO2 Y2O3/Sc2O3 CaWO4/SrMoO4 CaCO3/MgCO3 YPO4/YVO4
    NaCl/KBr MgO/CaO CaF2/SrF2 TiC/ZrC TiN/HfN
    LaB6/CeB6 TiB2/ZrB2 Nb3Sn/V3Si BaFe2As2/SrFe2As2 NiAl/CoAl Ti2AlC/V2AlC
    """.split()  # noqa: SIM905
)
