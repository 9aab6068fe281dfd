"""Footage as numbered, timestamped frames."""
