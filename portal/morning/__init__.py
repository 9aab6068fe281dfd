"""What a team's cameras saw in a day or a night, and what they missed."""
