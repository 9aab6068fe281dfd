"""Background work. The job row is the truth; a broker message is only a nudge."""
