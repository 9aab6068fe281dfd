"""Load balancers and Prometheus call by the server's own name or address, and without HTTPS."""

import pytest
from django.test import Client


@pytest.mark.parametrize("host", ["web:8000", "192.0.2.7:8000", "[2001:db8::7]", "xvad_web_1"])
def test_probes_answer_on_any_host_and_pages_do_not(settings, host):
    settings.METRICS_TOKEN = "secret"
    settings.SECURE_SSL_REDIRECT = True
    settings.SECURE_SSL_HOST = "localhost"
    client = Client(headers={"Host": host})

    assert client.get("/healthz").json() == {"database": True, "broker": True}
    assert client.get("/metrics").status_code == 401
    assert "xvad_workers" in client.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    assert client.get("/accounts/login/", secure=True).status_code == 400
