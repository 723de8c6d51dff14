"""What the jobs return, and its forms as JSON and as table rows."""
