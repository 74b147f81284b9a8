"""Pictures, reports and graphs."""
