"""The coverage study: how often the intervals hold, and how often the tests err."""
