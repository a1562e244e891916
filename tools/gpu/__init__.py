"""Tools that test the CUDA back end."""
