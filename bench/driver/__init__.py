"""Runs the probes, and judges their samples against the goals."""
