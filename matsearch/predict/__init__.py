"""The five properties of a material, from the ranker."""
