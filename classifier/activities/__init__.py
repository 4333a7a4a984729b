"""What companies do in an article: takeovers, layoffs, results and the like."""
