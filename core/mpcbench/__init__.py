"""What every part shares: manifests, specs, results, statistics, calculators, file formats."""
