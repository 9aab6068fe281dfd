"""Accounts, teams, roles, invitations and API tokens."""
