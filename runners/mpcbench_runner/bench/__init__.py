"""Our engines beside their peers and the Keccak floor, interleaved in one run."""
