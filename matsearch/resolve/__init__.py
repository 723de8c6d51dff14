"""Which crystal a query means."""
