"""Facts about an evaluation that change how to read it."""
