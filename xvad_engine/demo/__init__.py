"""A generated street, so that there is something to try before uploading anything."""
