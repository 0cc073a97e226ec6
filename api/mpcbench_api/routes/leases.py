"""What an agent says about the job that it holds. 409 means that the job is no longer its own."""

from http import HTTPStatus
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends

from mpcbench.measurement import Measurement
from mpcbench.protocol.access import Role
from mpcbench.protocol.agents import Fault, Heartbeat, Receipt
from mpcbench_api import leases, results
from mpcbench_api.access import AgentToken, with_role
from mpcbench_api.bodies import LogText, raw_body
from mpcbench_api.dependencies import Configuration, Transaction
from mpcbench_api.tables import LeaseRow, LogRow

router = APIRouter(prefix="/leases/{lease_id}", tags=["leases"])


def _own_lease(lease_id: UUID, token: AgentToken, session: Transaction) -> LeaseRow:
    return leases.lock_lease(session, token, lease_id)


Lease = Annotated[LeaseRow, Depends(_own_lease)]


@router.post("/heartbeat", status_code=HTTPStatus.NO_CONTENT)
def renew_lease(
    body: Heartbeat, lease: Lease, session: Transaction, settings: Configuration
) -> None:
    leases.renew(session, settings, lease, body.stage)


@router.put(
    "/log",
    status_code=HTTPStatus.NO_CONTENT,
    dependencies=[Depends(with_role(Role.AGENT))],
    openapi_extra=raw_body("text/plain"),
)
def upload_log(log: LogText, lease: Lease, session: Transaction) -> None:
    """Comes before the result, after which it cannot be changed."""
    if lease.outcome != "result":
        leases.require_right_to_report(lease)
        content = log.decode(errors="replace").replace("\0", "\N{REPLACEMENT CHARACTER}")
        session.merge(LogRow(lease_id=lease.id, content=content))


@router.put("/result")
def upload_result(body: Measurement, lease: Lease, session: Transaction) -> Receipt:
    """Takes raw samples. Labels come from the job, and statistics are computed here."""
    return Receipt(result_id=results.record(session, lease, body))


@router.post("/fault", status_code=HTTPStatus.NO_CONTENT)
def report_fault(body: Fault, lease: Lease, session: Transaction, settings: Configuration) -> None:
    """A fault of the lab is no result: the job is tried again, a limited number of times."""
    leases.hand_back(session, settings, lease, body)
