"""NIST's known-answer records: the requests, an engine's answers on the host, and their text."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench.sets.sources import SourceFile, SourceTree
from mpcbench_runner.build import cache
from mpcbench_runner.build.builder import EngineBuild
from mpcbench_runner.build.recipe import Recipe
from mpcbench_runner.host.deadlines import host_limits
from mpcbench_runner.host.harness import link_harness, run_harness, run_tool

SEED_BYTES = 48
_REQUESTS_IN_ONE_RUN = 10


class Request(NamedTuple):
    seed: bytes
    message: bytes


class Answer(NamedTuple):
    public_key: bytes
    secret_key: bytes
    signed_message: bytes


@lru_cache(maxsize=8)
def nist_requests(count: int) -> tuple[Request, ...]:
    lines = run_tool(["nist_requests.c"], [count]).lines
    pairs = zip(lines["seed"], lines["message"], strict=True)
    return tuple(Request(*map(bytes.fromhex, pair)) for pair in pairs)


def answer_on_host(build: EngineBuild, requests: Sequence[tuple[bytes, bytes]]) -> Iterable[Answer]:
    """Each answer has been opened again. Raises EngineError if that, or anything else, fails."""
    program = link_harness(build, "known_answers.c")
    for start in range(0, len(requests), _REQUESTS_IN_ONE_RUN):
        batch = requests[start : start + _REQUESTS_IN_ONE_RUN]
        content = b"".join(
            seed + len(message).to_bytes(8, sys.byteorder) + message for seed, message in batch
        )
        with cache.scratch() as folder:
            SourceTree({"requests": SourceFile(content)}).write(folder)
            folder.chmod(0o755)
            limits = host_limits(build, len(batch), max(len(message) for _, message in batch))
            report = run_harness(program, [folder / "requests"], limits, readable={"in": folder})
        for fields in zip(*(report.lines[name] for name in ("pk", "sk", "sm")), strict=True):
            yield Answer(*map(bytes.fromhex, fields))


def format_record(count: int, request: tuple[bytes, bytes], answer: Sequence[bytes]) -> str:
    seed, message = request
    public_key, secret_key, signed = answer
    fields = {"count": count, "seed": seed, "mlen": len(message), "msg": message}
    fields |= {"pk": public_key, "sk": secret_key, "smlen": len(signed), "sm": signed}
    return "".join(
        f"{name} = {value.hex().upper() if isinstance(value, bytes) else value}\n"
        for name, value in fields.items()
    )


def record_digest(answer: Sequence[bytes]) -> str:
    """What a manifest's `known_answer` holds, given the answer to request 0."""
    return hashlib.sha256(format_record(0, nist_requests(1)[0], answer).encode()).hexdigest()


def record_digests(parameter_set: ParameterSet, answer: Answer) -> list[str]:
    """Those that a known answer may be, in the order of `_forms`."""
    (request,) = nist_requests(1)
    return [record_digest(form(request, answer)) for form in _forms(parameter_set)]


def as_published(
    parameter_set: ParameterSet,
    requests: Sequence[Request],
    answer_all: Callable[[Sequence[Request]], Iterable[Answer]],
) -> Iterable[Answer]:
    """Where the manifest gives no order of signature and message, they get the known answer's."""
    known, forms = parameter_set.named and parameter_set.named.known_answer, _forms(parameter_set)
    if not known or len(forms) == 1:
        return answer_all(requests)
    first, *answers = answer_all([*nist_requests(1), *requests])
    digests = record_digests(parameter_set, first)
    return list(map(forms[digests.index(known) if known in digests else 0], requests, answers))


def _forms(parameter_set: ParameterSet) -> list[Callable[[Request, Answer], Answer]]:
    """Ours first. Detached functions have no signed message of their own, so their authors'
    known answers may have either order, and a length field of another width."""
    tables = (Recipe(parameter_set, name).detached for name in parameter_set.implementations)
    if not any(detached and detached.order is None for detached in tables):
        return [lambda _, answer: answer]
    ours = parameter_set.manifest.framing_of(parameter_set.base)
    widths = dict.fromkeys((ours, 0, 2, 4, 8) if ours else (0,))
    return [partial(_reframed, ours, *form) for form in product(widths, (False, True))]


def _reframed(
    ours: int, width: int, message_first: bool, request: Request, answer: Answer
) -> Answer:
    signed = answer.signed_message
    end = len(signed) - len(request.message)
    length, signature, message = signed[:ours], signed[ours:end], signed[end:]
    body = message + signature if message_first else signature + message
    return answer._replace(signed_message=length[:width].ljust(width, b"\0") + body)
