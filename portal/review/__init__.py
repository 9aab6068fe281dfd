"""Alarms, and what people decide and say about them."""
