"""Parameter servers: processes that hold and step the parameters of the workers."""
