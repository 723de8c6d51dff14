"""Turn the typography of papers, web pages and keyboards into the plain spelling that the grammar reads."""

import html
import re
import unicodedata
from collections.abc import Callable

from matsearch.errors import MatsearchError

_GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "zeta": "ζ", "eta": "η", "theta": "θ",
    "kappa": "κ", "lambda": "λ", "mu": "μ", "sigma": "σ", "tau": "τ", "phi": "φ", "chi": "χ", "omega": "ω",
}  # fmt: skip
_LATEX_SIGNS = _GREEK | {"cdot": "·", "bullet": "·", "pm": "±"}
_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("•∙⋅・*×", "·")
    | dict.fromkeys("⁄∕", "/")
    | dict.fromkeys("′’‘", "'")
    | dict(zip("。“”ß∆", '.""βΔ', strict=True))
    | dict(zip("АВСЕНІКМОРТаеіорсу", "ABCEHIKMOPTaeiopcy", strict=True))  # Cyrillic twins of Latin letters
)

_NUMBER = r"[0-9]+(?:[./][0-9]+)?"
_SOLVENT = r"(?i:\(?(?:[HD] ?2 ?O|NH3)(?![a-z]))"
_PHASE_WORDS = "cubic|hexagonal|tetragonal|orthorhombic|rhombohedral|monoclinic|fcc|bcc|hcp|pure|pristine|undoped"
# Polymorph, polytype and carrier labels. A Latin letter counts only in lower case, since P-Si is a chemical system.
_PREFIX = (
    rf"(?i:[np][- ]?type|{_PHASE_WORDS}|{'|'.join(_GREEK)})'*(?: ?- ?| )"
    r"|[α-ω](?:[0-9]?'*(?: ?- ?| )|'*)"
    r"|(?:[achmnoprtw]|[0-9]{1,2}[CHMRT]'*)-(?![0-9])"
)

_Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]

_MARKUP: tuple[_Rewrite, ...] = (
    (r"(?i)</sub>(?=[0-9])", " "),  # keeps the 4 and the 5 of CuSO₄5H₂O apart
    (r"(?<=[₀-₉])(?=[0-9])|(?<=[0-9])(?=[¼-¾⅐-⅞])", " "),
    (r"(?i)</?(?:sub|inf|i|b|em|strong|span|p|mml:\w+)(?: [^<>]*)?>", ""),
    (r"\\[dt]?frac\{([0-9]+)\}\{([0-9]+)\}", r"\1/\2"),
    (rf"\\({'|'.join(_LATEX_SIGNS)})(?![a-z])", lambda match: _LATEX_SIGNS[match[1]]),
    (r"\\(?:math(?:rm|it|bf|sf)|text(?:subscript|rm|it|bf)?|ensuremath|rm|it|bf|ce|ch|left|right)(?![a-z])", ""),
    (r"\\[,;! ]|~(?![0-9])", " "),
)

_SPELLING: tuple[_Rewrite, ...] = (
    (r"\s+", " "),
    (r"""^[ "'`]+|[ "'`,;.]+$""", ""),
    (rf"^(?:{_PREFIX}){{1,3}}(?=.)", ""),
    (r"(?i),? ?\(?\b[np]-type\)?$| ?\((?-i:s|cr)\)$", ""),
    (r"(?<=[0-9]),(?=[0-9])", "."),
    (r"(?<=[0-9]) \. ?(?=[0-9])|(?<=\b0)\. (?=[0-9])", "."),  # a decimal point split off in a PDF
    (r"([0-9]+(?:\.[0-9]+)?)[eE]-([0-9]{1,2})(?![0-9.])", lambda match: f"{float(match[0]):.30f}"),
    (r"(\.[0-9]+)\([0-9]{1,2}\)", r"\1"),  # a refinement's uncertainty
    (r"(?<=[A-Za-z)\]])\(([0-9]{1,2}(?:[./][0-9]+)?)\)", r"\1"),  # PubMed writes Bi(2)Te(3)
    (r"(?<=[0-9]), ?(?=[A-Z][a-z]?[0-9][^()]*\))", ""),  # a mixed site with its shares: (Bi0.25,Sb0.75)
    # No amount is 0 or 1 before a joining dot, so this one is a raised decimal point.
    (rf"(?<=[A-Za-z)\]][01])·(?=[0-9])(?!{_NUMBER} ?{_SOLVENT})", "."),
    (rf"([A-Za-z)\]] ?(?:[1-9][0-9]*)?) ?\. ?(?=(?:{_NUMBER})? ?{_SOLVENT})", r"\1·"),
    (rf"(?<=[0-9]) (?={_NUMBER} ?{_SOLVENT})", "·"),
    (r"\.(?= ?[A-Z(])", "·"),
)


def plain(text: str) -> str:
    """Remove markup and labels that leave the composition unchanged. Capitals are left as typed."""
    text = html.unescape(text).translate(_LOOK_ALIKES)
    if re.search(r"(?i)[⁰¹²³⁴-⁻^]|<sup>", text):
        raise MatsearchError("a superscript is a charge or an isotope: leave it out, and write amounts on the line")
    text = unicodedata.normalize("NFKC", _rewritten(text, _MARKUP)).translate(_LOOK_ALIKES)
    text = "".join(character for character in text if unicodedata.category(character) != "Cf")  # invisible marks
    return _rewritten(_without_latex_grouping(text), _SPELLING)


def _without_latex_grouping(text: str) -> str:
    """In LaTeX, bare braces print nothing and only escaped ones are brackets. Elsewhere all braces are brackets."""
    if not re.search(r"[$_\\]", text) and not re.search(r"\{[0-9.,/]+\}", text):
        return text
    text = re.sub(r"(?<=[0-9])\}(?=\$?[0-9])", " ", text.replace(r"\{", "(").replace(r"\}", ")"))
    return re.sub(r"[$_{}]", "", text)


def _rewritten(text: str, rewrites: tuple[_Rewrite, ...]) -> str:
    for pattern, replacement in rewrites:
        text = re.sub(pattern, replacement, text)
    return text
