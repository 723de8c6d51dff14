"""Find the crystals most likely to behave like a given thermoelectric."""
