"""Timings beside the alternatives, as ratios from one run: `make bench`."""
