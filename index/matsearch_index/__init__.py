"""Structures in, catalog out."""
