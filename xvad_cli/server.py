"""serve, worker, adduser and forget-secrets."""

import ipaddress
import socket
import sys
from contextlib import nullcontext
from pathlib import Path

import click

from xvad_cli.options import device_option
from xvad_engine.errors import InputError, printable

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for footage and the database.",
)


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other address also needs XVAD_URL.")
@data_option
@click.option("--demo", is_flag=True, help="Add the demo scene without being asked.")
@click.option("--no-worker", is_flag=True, help="Leave jobs to `xvad worker` processes.")
@device_option
def serve(port: int, host: str, data: Path | None, demo: bool, no_worker: bool) -> None:
    """Run the portal and a worker, until Ctrl-C."""
    from xvad_cli import startup
    from xvad_cli.supervisor import Supervisor

    address = ipaddress.ip_address(startup.check_port(host, port))
    startup.open_installation(data)
    startup.encrypt_secrets()
    startup.open_broker()

    from django.conf import settings
    from django.db import connection

    from portal.jobs.requests import request_demo
    from portal.teams.invitations import invite_first_account
    from portal.teams.models import Team
    from xvad_cli.presence import Presence

    if not address.is_loopback and not settings.PUBLIC_URL:
        remedy = f"Set XVAD_URL, such as http://this-machine.example:{port}"
        raise InputError(f"--host {host}", "the portal must know the address that people will use", remedy)
    if demo:
        for team in Team.objects.all() or [Team.objects.create(name="My team")]:
            request_demo(team, None)
    first_account = invite_first_account()
    connection.close()

    local = ("::1" if address.version == 6 else "127.0.0.1") if address.is_unspecified else str(address)
    url = settings.PUBLIC_URL or f"http://{f'[{local}]' if address.version == 6 else local}:{port}"
    web, worker = ("portal.web", str(address), str(port)), None if no_worker else Presence()
    with worker or nullcontext(), Supervisor([web, *(worker.commands if worker else [])]) as supervisor:
        startup.wait_until_ready(supervisor, local, port)
        click.echo(f"X-VAD is running at {url}, with its data in {settings.DATA}. Ctrl-C stops it.")
        if first_account:
            click.echo(
                f"\nOpen this one-time link to create the first account:\n\n    {url}{first_account}\n"
            )
        supervisor.watch(worker.report if worker else None)


@click.command()
@data_option
@click.option("--check", is_flag=True, help="Start nothing, and fail unless a worker on this host is alive.")
@device_option
def worker(data: Path | None, check: bool) -> None:
    """Run a worker for a portal whose database, broker and files it shares."""
    from xvad_cli import startup
    from xvad_cli.supervisor import Supervisor

    startup.open_installation(data, startup.connect if check else startup.migrate)
    if check:
        from portal.jobs.workers import alive

        if not alive().filter(host=socket.gethostname()).exists():
            raise InputError(socket.gethostname(), "no worker here has reported in", "See its log")
        return
    startup.open_broker()
    startup.warn_of_wrong_key()

    from xvad_cli.presence import Presence

    with Presence() as presence, Supervisor(presence.commands) as supervisor:
        click.echo(
            f"The worker is running, with neural models on the {presence.device.title}. Ctrl-C stops it."
        )
        supervisor.watch(presence.report)


@click.command()
@click.argument("email")
@click.option("--team", required=True, help="Its name. It is created if need be.")
@click.option("--role", required=True, type=click.Choice(["viewer", "reviewer", "editor", "owner"]))
@click.option("--password-stdin", is_flag=True, help="Read the password from stdin instead of asking.")
@click.option("--token", is_flag=True, help="Also print an API token, as the last line.")
@click.option("--token-days", type=click.IntRange(1, 3650), help="Make that token expire after so many days.")
@click.option("--no-two-factor", is_flag=True, help="Turn it off, for someone who has lost their codes.")
@data_option
def adduser(
    email: str,
    team: str,
    role: str,
    password_stdin: bool,
    token: bool,
    token_days: int | None,
    no_two_factor: bool,
    data: Path | None,
) -> None:
    """Create an account, or set an existing one's password and role. A new password ends its API tokens."""
    from xvad_cli import startup

    if token_days and not token:
        raise click.UsageError("--token-days needs --token.")
    if password_stdin:
        password = sys.stdin.readline().rstrip("\r\n")
    else:
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    startup.open_installation(data)

    from django.utils import timezone

    from portal.teams.accounts import add_user, count_tokens, end_two_factor, issue_token
    from portal.teams.models import Role

    started = timezone.now()
    user, created = add_user(email, password, team, Role(role))
    click.echo(
        printable(f"{'Created' if created else 'Set the password of'} {user.email}, {role} in {team}.")
    )
    if ended := user.tokens.filter(reset_at__gte=started).count():
        click.echo(f"The new password ended {count_tokens(ended)}.")
    if no_two_factor:
        end_two_factor(user)
    if token:
        click.echo(issue_token(user, "Made by xvad adduser", token_days))


@click.command("forget-secrets")
@data_option
def forget_secrets(data: Path | None) -> None:
    """Give up what a lost encryption key protected. It lists that first, and asks."""
    from xvad_cli import startup

    startup.open_installation(data)

    from portal.encryption import lost

    users, webhooks = lost.find_lost()
    if not users and not webhooks:
        click.echo("This machine can decrypt every secret, so nothing was changed.")
        return
    click.echo("This machine lacks the key to some secrets. Giving them up will:")
    for user in users:
        click.echo(printable(f"  turn off two-factor sign-in for {user.email}"))
    for webhook in webhooks:
        click.echo(printable(f"  delete the webhook of {webhook.team} to {webhook}"))
    click.confirm("Is the key lost for good, on the portal's machine and in every backup?", abort=True)
    lost.forget(users, webhooks)
    click.echo("Done. Tell those people and teams, so that they can set these up again.")
