"""What all routes share: callers and tokens, transactions, limits, errors and the pages."""
