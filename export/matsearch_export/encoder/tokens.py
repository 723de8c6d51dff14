"""A case-sensitive tokenizer for our prose. It drops the filler, which halves the encoder's work."""

import re
from collections import Counter
from collections.abc import Iterable

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

from matsearch.describe.prose import PERCENTS
from matsearch.elements import SYMBOLS

UNKNOWN, START = "[UNK]", "[CLS]"
MIN_COUNT = 5
SHARE_TOKEN = re.compile(r"([A-Z][a-z]?)@(\d+)")

_FILLER = (
    "is|It|forms|a|with|the|structure|in|family|per|atom|atoms|of|and|or|bonded|at|sharing|on|sites|"
    "clusters|phase|Zintl"
)
_REWRITES = (
    (r"^\S+", ""),  # the formula, which the sentences tell again element by element
    (r" \(about ", "@"),  # "Co (about 25% of atoms)" becomes the one token Co@25
    (r"% of atoms\)", ""),
    (r"\.\d Å³", "Å³"),  # whole cubic ångströms
    (r"\d Å(?!³)", "Å"),  # tenths of an ångström
    (r"to (?=\d)", "CN"),
    (rf"(?<![\w@-])({_FILLER})(?![\w@-])", ""),
    (r"(?<=trigonal|square) (?=[a-z])", "_"),
    (r"[(),]|\.(?!\d)", ""),
)


def build_tokenizer(texts: Iterable[str]) -> Tokenizer:
    """A token for each element, alone and at each share, and for every other word that `texts` use often enough."""
    normalizer = normalizers.Sequence([normalizers.Replace(Regex(old), new) for old, new in _REWRITES])
    counts = Counter(word for text in texts for word in normalizer.normalize_str(text).split())
    words = [UNKNOWN, START, *SYMBOLS, *(f"{symbol}@{percent}" for symbol in SYMBOLS for percent in PERCENTS)]
    words += sorted({word for word, count in counts.items() if count >= MIN_COUNT} - set(words))
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, UNKNOWN))
    tokenizer.normalizer = normalizer
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.TemplateProcessing(f"{START} $A", special_tokens=[(START, 1)])
    return tokenizer
