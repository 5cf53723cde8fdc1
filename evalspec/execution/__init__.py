"""Where units of work run: threads, processes or a cluster."""
