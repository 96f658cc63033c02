"""Finding the best matches without scoring every pair."""
