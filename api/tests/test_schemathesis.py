"""Requests generated from the OpenAPI document, valid or not, never break the server.

The service under test runs no scheduler, so no generated address is ever contacted.
"""

import json
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.errors import FailureGroup
from schemathesis.specs.openapi.checks import response_schema_conformance
from service_clients import answer

CHECKS = [not_a_server_error, response_schema_conformance]


def furnish(service):
    """Gives requests something to find, and returns the names under which they can."""
    snapshot = service.add_toy()["digest"]
    agent = service.scripted_agent()
    service.submit("small:rounds=1..2", "biscuit128f")
    agent.work()
    service.submit("small:rounds=3..9")
    lease = agent.claim()["lease"]
    answer(service.admin.post("/retractions", json={"reason": "wrong", "results": [2]}))
    known = {"digest": snapshot, "lease_id": lease, "agent_id": agent.record["id"]}
    return agent, known | {"token_id": service.token("submitter")["id"]}


@pytest.mark.parametrize("examples", [3, pytest.param(25, marks=pytest.mark.full)])
def test_no_request_gets_a_server_error_or_an_answer_of_another_shape(service, examples):
    agent, known = furnish(service)
    # Schemathesis knows raw bytes under one name only, and the server does not look at it.
    document = service.admin.get("/openapi.json").text
    document = re.sub("application/(gzip|x-ndjson)", "application/octet-stream", document)
    schema = schemathesis.openapi.from_dict(json.loads(document))
    operations = [found.ok() for found in schema.get_all_operations()]
    statuses, failures = set(), {}

    def probe(operation):
        as_agent = operation.method != "get" and operation.tags[0] in ("agents", "leases")
        headers = {
            "Authorization": (agent.http if as_agent else service.admin).headers["Authorization"]
        }
        modes = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

        @settings(
            max_examples=examples, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
        )
        @given(st.one_of(modes), st.booleans())
        def send(case, at_random):
            for name in case.path_parameters or ():
                # A random token's id could be the caller's own.
                if not at_random or name == "token_id":
                    case.path_parameters[name] = known.get(name, 1)
            response = case.call(base_url=service.url, headers=headers, timeout=120)
            statuses.add(response.status_code)
            # Noted and not raised: the database has moved on, so a replay would prove nothing.
            try:
                case.validate_response(response, checks=CHECKS)
            except FailureGroup as found:
                failures.setdefault(operation.label, found.message)

        send()

    for operation in sorted(operations, key=lambda operation: operation.method == "delete"):
        probe(operation)
    assert not failures, "\n".join(failures.values())
    assert {200, 204, 404, 422} <= statuses
    assert service.admin.get("/tokens").is_success
