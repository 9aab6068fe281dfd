"""What is in a frame (§4.4). It is shown beside an alarm, and never changes a score."""
