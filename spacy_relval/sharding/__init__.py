"""Long jobs in shards that survive a failure, in one process or on Ray."""
