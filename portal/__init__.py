"""The web portal: Django settings, and an app for each subject."""
