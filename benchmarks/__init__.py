"""Timings and quality figures on real data: see docs/benchmarks.md."""
