"""Benchmarks. `python -m benchmarks.peer` times Longtake and Label Studio on the same job."""
