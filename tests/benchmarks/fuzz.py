"""Throw mutated formulas at a query for some seconds: python fuzz.py SECONDS. Only a clear error may come back."""

import random
import sys
import time

from matsearch import Engine, MatsearchError

SEEDS = [
    *("CoSb3", "Bi0.5Sb1.5Te3", "(GeTe)0.8(AgSbTe2)0.2", "0.8GeTe-0.2GeSe", "Mg2(Si0.3,Sn0.7)", "Na3[Co(NO2)6]"),
    *("MgSO4·7H2O", "Mg$_2$Si", r"\ce{Mg2Si}", "Mg<sub>2</sub>Si", "α-MgAgSb", "La2/3TiO3", "cu2znsns4", "Si1-xGex"),
    *("Si0.80(2)Ge0.20(2)", "ZnO + 2% Al", "Ｂｉ₂Ｔｅ₃", "mp-1317"),
]
PARTS = [
    *"()[]{}.,·*+-−/\\$_^:;% \t\0δx0123456789e",
    "O",
    "Te",
    "H2O",
    "1e99",
    "0.0000001",
    "½",
    "²⁺",
    "\ud800",
    "٣",
    "<sub>",
]


def mutated(chance):
    text = chance.choice(SEEDS)
    for _ in range(chance.randint(1, 5)):
        start = chance.randint(0, len(text))
        stop = min(len(text), start + chance.randint(0, 3))
        other = chr(chance.randrange(0x3000))
        middle = [
            chance.choice(PARTS),
            chance.choice(SEEDS),
            "",
            other,
            text[start:stop].swapcase(),
            text[start:stop] * 40,
        ]
        text = text[:start] + chance.choices(middle, [8, 2, 3, 1, 2, 0.3])[0] + text[stop:]
    return text


engine, chance, end = Engine(), random.Random(), time.monotonic() + float(sys.argv[1])
tried = read = slowest = 0
while time.monotonic() < end:
    text, start = mutated(chance), time.process_time()
    try:
        assert engine.predict(text).predictions[0].zt >= 0
        read += 1
    except MatsearchError as error:
        assert str(error)
    except BaseException:
        print(ascii(text))
        raise
    tried, slowest = tried + 1, max(slowest, time.process_time() - start)
print(f"{tried:,} tried, {read:,} answered, the rest refused; the slowest took {slowest:.2f} s")
