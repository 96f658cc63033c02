"""Text to profile: sections, redaction, dates, levels and linking."""

EXTRACTOR_VERSION = 2  # raise it when the same record would give another profile
