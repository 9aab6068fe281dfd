"""Reading a running server's figures, as Prometheus does."""

import httpx
from prometheus_client.parser import text_string_to_metric_families


def read_metrics(server):
    """Return each figure, by its name and its labels' values."""
    headers = {"Authorization": f"Bearer {server.env['XVAD_METRICS_TOKEN']}"}
    text = httpx.get(f"{server.url}/metrics", headers=headers, timeout=60, trust_env=False).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}
