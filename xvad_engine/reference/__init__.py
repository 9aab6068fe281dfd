"""Features of normal footage to a model of normal: Algorithm A3."""
