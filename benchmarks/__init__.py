"""Measurements against peers and targets. Run `python -m benchmarks`."""
