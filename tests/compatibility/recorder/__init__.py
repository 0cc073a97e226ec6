"""Records what a release promises, and plays such a record against today's code."""

import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
RELEASES = Path(__file__).parents[1]

# The service's test helpers, which only pytest would find by itself.
sys.path.append(str(ROOT / "api" / "tests" / "support"))
