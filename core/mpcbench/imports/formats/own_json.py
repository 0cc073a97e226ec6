"""mpcbench's own result documents, as `run --json` and `compare --format json` write them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from mpcbench.errors import describe_invalid
from mpcbench.imports.formats.json_text import documents
from mpcbench.imports.model import Figure
from mpcbench.imports.reader import Reader
from mpcbench.results.document import Result
from mpcbench.results.measurement import Status
from mpcbench.sets.description import WEAKNESSES


class _Exported(Result):
    caveats: list[str] = []
    """What the service knew of it, which must go wherever its figures go."""


def recognises(head: str) -> bool:
    return head.lstrip().startswith(("[", "{")) and '"set_fingerprint"' in head


def read(text: str, reader: Reader) -> Iterator[Figure]:
    results = dict(_results(text, reader))
    builds = Counter(
        subject for subject, _ in {(_subject(r), r.snapshot) for r in results.values()}
    )
    for place, result in results.items():
        # Or two states of the code would pass for repetitions of one.
        snapshot = f", snapshot {result.snapshot[:7]}" * (builds[_subject(result)] > 1)
        labels = _labels(result) | {"implementation": result.implementation + snapshot}
        left_out = ("cycles", "time") if result.disturbed else ()
        if left_out:
            reader.omit(place, "its timings did not settle, and would get a place as imported ones")
        for stated in (*_costs(result), *_sizes(result)):
            if stated["value"] is not None and stated["metric"] not in left_out:
                yield reader.figure(place, **labels, **stated)


def _subject(result: Result) -> tuple[str, str, str]:
    return result.spec, result.implementation, result.testbed


def _results(text: str, reader: Reader) -> Iterator[tuple[str, _Exported]]:
    listed = (found if isinstance(found, list) else [found] for found in documents(text, reader))
    for number, entry in enumerate((entry for each in listed for entry in each), start=1):
        place = f"result {number}"
        if not isinstance(entry, dict):
            raise reader.error(place, "this is no result document")
        if entry.get("origin", "measured") != "measured":
            reader.omit(place, "it quotes a paper or another file, which is the one to import")
        elif entry.get("retraction"):
            reader.omit(place, "the result was retracted")
        elif entry.get("status", Status.OK) != Status.OK:
            reader.omit(place, f"the result has no figures, since its status is {entry['status']}")
        else:
            try:
                yield place, _Exported.model_validate(entry)
            except ValidationError as error:
                raise reader.error(place, describe_invalid(error)[:500]) from error


def _labels(result: _Exported) -> dict[str, Any]:
    doubts = ["The code failed the constant-time check."] if result.failed_constant_time else []
    marks = [f"Marked as: {', '.join(result.caveats)}."] if result.caveats else []
    remarks = [*doubts, *marks, *(warning.text for warning in result.warnings)]
    return {
        "platform": result.testbed,
        "set_name": result.spec,
        "version": result.version,
        "level": result.level,
        "below_level": result.meets_level is False,
        "weakness": result.verdict if result.verdict in WEAKNESSES else None,
        "compiler": f"{result.compiler}, toolchain {result.toolchain}",
        "note": " ".join(remarks)[:2000],
        "flag": "suspect" if doubts else None,
    }


def _costs(result: Result) -> Iterator[dict[str, Any]]:
    model = f" (model {result.counter_version})" if result.counter_version else ""
    for name, operation in result.operations.items():
        timed = {
            "operation": name,
            "message_bytes": result.message_bytes,
            "sample_count": operation.sample_count,
        }
        counted = timed | {"metric": "cycles", "unit": "cycles", "counter": result.counter + model}
        for statistic in ("median", "mean", "min", "max"):
            yield counted | {"statistic": statistic, "value": getattr(operation, statistic)}
        time = {"metric": "time", "unit": "ns", "value": operation.median_nanoseconds}
        yield timed | time | {"statistic": "median"}
        for metric in ("stack", "heap", "ram"):
            value = getattr(operation, f"{metric}_bytes")
            yield _bytes(metric, value) | {"operation": name, "statistic": "max"}


def _sizes(result: Result) -> Iterator[dict[str, Any]]:
    sizes = result.sizes
    yield _bytes("public_key_size", sizes.public_key)
    yield _bytes("secret_key_size", sizes.secret_key)
    yield _bytes("code_size", result.code_bytes)
    yield _bytes("static_size", result.static_bytes)
    # In an identification, as in the papers, this is the size of all three moves.
    sent = sizes.signature or sizes.exchanged
    for statistic in ("mean", "stddev", "min", "max") if sent else ():
        labels = {"statistic": statistic, "message_bytes": result.message_bytes}
        yield _bytes("signature_size", getattr(sent, statistic)) | labels


def _bytes(metric: str, value: float | None) -> dict[str, Any]:
    return {"metric": metric, "unit": "bytes", "value": value}
