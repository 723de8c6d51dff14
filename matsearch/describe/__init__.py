"""Crystal in, facts and prose out. `analysis.analyse` finds the facts, and a describer puts them in words."""
