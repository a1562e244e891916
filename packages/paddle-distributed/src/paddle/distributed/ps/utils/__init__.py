"""The ways in which workers keep in step with the servers."""
