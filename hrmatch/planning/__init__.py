"""Gaps, training plans, placement and letters. All of it derives from the alignment."""
