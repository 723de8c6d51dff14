"""The data folder, read into clean tables."""
