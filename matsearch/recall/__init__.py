"""Which entries a list may hold, and finding them by vector or by words."""
