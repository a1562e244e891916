"""The graph of operator calls that `static`, `jit` and `inference` share."""
