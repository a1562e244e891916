"""Tools that try to crash or hang the product."""
