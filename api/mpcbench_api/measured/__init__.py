"""What we measured: checking and storing results, their histories, and comparing them."""
