"""The sections that a report has on request, one file each."""
