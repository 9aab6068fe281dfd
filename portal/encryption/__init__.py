"""Keeping secrets unreadable in the database, under keys that are kept outside it."""
