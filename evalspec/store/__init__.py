"""What is kept on disk: report folders, the ledger and the cache."""
