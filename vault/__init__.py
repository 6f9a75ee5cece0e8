"""Pages, operations, scorer, guard and the index of pages. Knows no agent. All private."""
