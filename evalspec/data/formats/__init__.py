"""Each kind of file or frame, read into named columns that are not yet typed."""
