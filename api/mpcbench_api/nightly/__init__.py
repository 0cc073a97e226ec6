"""Scheduled runs, the changes that they find, and what follows from those."""
