"""Results as reports: one self-contained HTML file with charts, or an XLSX workbook."""

from hrmatch.reports.saving import save

__all__ = ["save"]
