"""The modules that define the layers of `paddle.incubate.nn`."""
