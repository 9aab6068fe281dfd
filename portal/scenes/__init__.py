"""Cameras, their footage, and what was learnt from it."""
