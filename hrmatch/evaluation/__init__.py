"""Measuring rankings and alignments against judgements."""
