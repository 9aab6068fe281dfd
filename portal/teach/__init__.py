"""Changing what a scene takes for normal: lessons, exclusions, zones and sensitivity."""
