"""The sections that a report has on request. Each module has `section(results) -> Section`."""
