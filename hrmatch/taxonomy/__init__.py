"""Concepts and their relations: loading, compiling and shortest paths."""
