"""A comparison as a file."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from mpcbench.documents import Line
from mpcbench.errors import InputError
from mpcbench.exports.formats import FORMATS, ExportFormat, write_comparison
from mpcbench.exports.supercop import SampledResult, write_supercop
from mpcbench.protocol.results import RawSamples, StoredResult
from mpcbench.results import Origin
from mpcbench_api.access import READERS
from mpcbench_api.comparison import MAX_ROWS, ComparisonQuery, comparison_rows
from mpcbench_api.dependencies import Transaction
from mpcbench_api.imports.quoting import QuotationQuery, describe_quotations, quotations
from mpcbench_api.imports.tables import QuotationRow
from mpcbench_api.tables import SamplesRow

router = APIRouter(tags=["comparison"], dependencies=[READERS])


class ExportQuery(ComparisonQuery):
    format: ExportFormat
    origin: list[Origin] = ["measured"]
    name: list[Line] = Field([], description="Also others' rows whose printed name holds this.")
    limit: int = Field(MAX_ROWS, ge=1, le=MAX_ROWS)


@router.get(
    "/comparison/export",
    response_class=Response,
    responses={200: {"content": {kind.media_type: {} for kind in FORMATS.values()}}},
)
def export_comparison(query: Annotated[ExportQuery, Query()], session: Transaction) -> Response:
    """Takes the filters of the comparison. Each figure comes with testbed, counter and compiler."""
    results = comparison_rows(session, query) if "measured" in query.origin else ()
    quoted = []
    if others := [origin for origin in query.origin if origin != "measured"]:
        if query.format in ("supercop", "pqm4"):
            raise InputError(f"the {query.format} layout holds measured results only", "origin")
        wanted = QuotationQuery(origin=others, spec=query.spec, name=query.name)
        found = quotations(session, wanted)
        if query.level:
            found = found.where(QuotationRow.document["level"].as_integer().in_(query.level))
        quoted = describe_quotations(session.scalars(found.limit(query.limit)).all())
    if query.format == "supercop":
        text = write_supercop(_with_samples(session, result) for result in results)
    else:
        text = write_comparison(query.format, results, quoted)
    kind = FORMATS[query.format]
    disposition = f'attachment; filename="comparison.{kind.suffix}"'
    return Response(text, media_type=kind.media_type, headers={"Content-Disposition": disposition})


def _with_samples(session: Session, result: StoredResult) -> SampledResult:
    document = session.scalar(select(SamplesRow.document).filter_by(result_id=result.id))
    raw = RawSamples.model_validate(document)
    counts = {name: operation.samples for name, operation in raw.operations.items()}
    return SampledResult(result, counts, raw.signature_bytes)
