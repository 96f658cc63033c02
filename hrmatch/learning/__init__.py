"""Fitting cost models and job categories to an agency's own labels."""
