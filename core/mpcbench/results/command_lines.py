"""The command line that repeats a job without a server."""

import shlex
from collections.abc import Mapping, Sequence

_SHORTENED = {
    "implementation": "impl",
    "rtt_ms": "rtt",
    "bandwidth_mbit": "bandwidth",
    "page_bytes": "page",
}


def as_word(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def command_line(start: Sequence[str], options: Mapping[str, object]) -> str:
    """An option is repeated for each value of a list."""
    words = ["mpcbench", *start]
    for name, value in options.items():
        flag = _SHORTENED.get(name, name.replace("_", "-"))
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            for each in value if isinstance(value, list) else [value]:
                words += [f"--{flag}", as_word(each)]
    return shlex.join(words)
