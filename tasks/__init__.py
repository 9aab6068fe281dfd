"""Celery: the app, its one task, and the worker process."""
