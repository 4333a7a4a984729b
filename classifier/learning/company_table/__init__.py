"""The operator's table of companies, and portfolios: reading the rows, matching them, and applying them."""
