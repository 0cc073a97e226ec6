"""The syntax of a spec: `[ENGINE[@VERSION]/]SET[:name=value,...]`."""

import re
from dataclasses import dataclass

from mpcbench.errors import InputError

MAX_SPEC_LENGTH = 1000
_NAME = re.compile(r"(?:(?P<engine>[^@/]+)(?:@(?P<version>[^@/]+))?/)?(?P<set>[^@/=,]+)")


@dataclass(frozen=True)
class Spec:
    set_name: str
    overrides: tuple[tuple[str, str], ...] = ()
    engine: str | None = None
    version: str | None = None


def parse_spec(text: str) -> Spec:
    if len(text) > MAX_SPEC_LENGTH:
        raise InputError(f"a spec has at most {MAX_SPEC_LENGTH} characters", "spec")
    head, _, tail = text.partition(":")
    parts = _NAME.fullmatch(head.strip())
    if parts is None:
        raise InputError(
            f"{text!r} is not a spec; write [ENGINE[@VERSION]/]SET[:name=value,...], "
            "as in picnic3-L1:N=32,M=258,tau=32",
            "spec",
        )
    overrides = tuple(_override(item) for item in tail.split(",") if item.strip())
    return Spec(parts["set"].strip(), overrides, parts["engine"], parts["version"])


def _override(item: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in item.partition("="))
    if not name or not value:
        raise InputError(f"{item.strip()!r} is not an override; write name=value", "spec")
    return name, value
