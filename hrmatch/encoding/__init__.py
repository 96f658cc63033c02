"""Text to vectors and to words."""
