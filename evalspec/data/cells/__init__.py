"""From cells to typed columns, each typed once from all its cells."""
