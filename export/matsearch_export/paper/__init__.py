"""The published method: its ranker and its experiments."""
