"""The catalog's format: a folder of vectors, facts and models under one manifest."""
