"""Files that list sets: TOML, YAML, JSON or a table. `mpcbench.sweeps` expands their rows."""

from mpcbench.set_files.reading import read_set_file
from mpcbench.set_files.rows import Row, resolve_row

__all__ = ["Row", "read_set_file", "resolve_row"]
