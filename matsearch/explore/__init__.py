"""The map of a catalog, and its clusters."""
