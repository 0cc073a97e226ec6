"""The `mpcbench` command."""
