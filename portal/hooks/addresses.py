"""Where a webhook may go: public addresses, and the networks that the administrator has allowed."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.conf import settings
from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from portal.hooks.models import URL_LIMIT
from portal.text import clean_text
from xvad_engine.errors import InputError

SUBJECT = "The webhook's address"
NAT64, UNICAST = ip_network("64:ff9b::/96"), ip_network("2000::/3")
PROTOCOLS = ip_network("192.0.0.0/24")  # which older Pythons take for public


def parse(text: str) -> Url:
    try:
        url = parse_url(clean_text(SUBJECT, text, URL_LIMIT))
    except LocationParseError:
        url = Url()
    if url.scheme not in ("http", "https") or not url.host or url.auth or len(url.url) > URL_LIMIT:
        remedy = "Give one such as https://example.org/hook, with no user name or password"
        raise InputError(SUBJECT, "it can't be used", remedy)
    return url


def is_allowed(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):  # some stand for an IPv4 address
        inner = IPv4Address(address.packed[-4:]) if address in NAT64 else None
        address = inner or address.ipv4_mapped or address.sixtofour or address
    if any(address in network for network in settings.WEBHOOK_NETWORKS):
        return True
    ordinary = address in UNICAST if address.version == 6 else address not in PROTOCOLS
    return ordinary and address.is_global and not address.is_multicast


def resolve(url: Url) -> list[str]:
    """Connect to one of these, and not to the name, which may lead elsewhere a moment later."""
    try:
        found = socket.getaddrinfo((url.host or "").strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        raise InputError(SUBJECT, f"{url.host} can't be found", "Check its spelling") from None
    if not (allowed := [str(each[4][0]) for each in found if is_allowed(ip_address(each[4][0]))]):
        raise private(url)
    return allowed


def private(url: Url) -> InputError:
    remedy = "An administrator can allow its network with XVAD_WEBHOOK_NETWORKS"
    return InputError(SUBJECT, f"{url.host} is not a public address", remedy)
