"""Analysis of a label set (thesis 4 and 5), and the maps that tidy it."""
