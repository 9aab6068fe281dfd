"""Folders on the server from which footage is taken, and scored, by itself."""
