"""One module for each job of the `Engine`."""
