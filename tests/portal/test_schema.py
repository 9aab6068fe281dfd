"""The API against its own schema, with generated requests."""

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.portal.test_access import KINDS

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
EXAMPLES = 8  # of each call that takes more than an id, valid and invalid each


@pytest.fixture
def schema():
    """As Django's own client does, the connection is kept open, with the test's transaction."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/openapi.json", WSGIHandler())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_no_call_crashes_or_departs_from_the_schema(ids, people, schema, subtests):
    succeeded, operations = set(), [each.ok() for each in schema.get_all_operations()]

    def call(case):
        plural = case.path.split("/")[3]
        if "id" in (case.path_parameters or {}):
            case.path_parameters["id"] = ids[KINDS.get(plural, plural[:-1])]
        with transaction.atomic():
            response = case.call(headers={"Authorization": f"Bearer {people.owner.token}"})
            transaction.set_rollback(True)
        case.validate_response(response, checks=CHECKS)
        if response.status_code < 300:
            succeeded.add(case.operation.label)

    for operation in operations:
        rich = len(operation.body) or len(operation.query)
        for mode in GenerationMode if rich else [GenerationMode.POSITIVE]:
            quick = settings(
                max_examples=EXAMPLES if rich else 2,
                suppress_health_check=list(HealthCheck),
                phases=[Phase.generate],
            )
            with subtests.test(f"{operation.label}, {mode.value}"):
                quick(given(operation.as_strategy(generation_mode=mode))(call))()
    assert len(succeeded) > 0.7 * len(operations)
