"""Scores against ground truth (§5.2). Nothing here is imported by fitting or scoring."""
