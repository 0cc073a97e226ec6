"""The agent: it claims jobs over HTTP, measures them and reports the results."""
