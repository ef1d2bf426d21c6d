"""`sentinel metrics`: crawl statistics and site health for Prometheus."""

import click
from prometheus_client import CollectorRegistry, generate_latest, start_http_server

from sentinel.config import store_location
from sentinel.errors import InputError
from sentinel.services.sites.metrics import StoreMetrics


@click.command("metrics")
@click.option("--port", type=click.IntRange(1, 65535), help="Serve them on this loopback port.")
def command(port: int | None) -> None:
    """Print the metrics of every site and alert channel in the store, or serve them."""
    registry = CollectorRegistry()
    registry.register(metrics := StoreMetrics(store_location()))
    if port is None:
        click.echo(generate_latest(registry), nl=False)
        raise SystemExit(1 if metrics.failed else 0)
    try:
        _, thread = start_http_server(port, "127.0.0.1", registry)
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}") from error
    click.echo(f"Serving metrics at http://127.0.0.1:{port}/metrics", err=True)
    thread.join()
