"""Signed webhooks: what is announced, where it may go, and how it is sent."""
