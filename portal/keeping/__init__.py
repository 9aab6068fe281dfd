"""What is kept, for how long, and how it is carried: the bin, retention, tidying and backups."""
