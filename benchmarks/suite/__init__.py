"""The benchmarks that asv tracks from commit to commit. Run `asv run` in `benchmarks/`."""
