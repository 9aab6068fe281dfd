"""Frames to H13 descriptors: Algorithms A1 and A2."""
