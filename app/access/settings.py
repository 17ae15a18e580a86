"""The access settings of `dflboard serve`, and their validation."""

import ipaddress
import re
from dataclasses import dataclass, field

from core.errors import InputError

HEALTH = "/_stcore/health"
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
LOOPBACK_PROXIES = ("127.0.0.1", "::1")

_HOST_NAME = re.compile(r"\*|(\*\.)?[\w-]+(\.[\w-]+)*", re.ASCII)
_BASE_PATH = re.compile(r"(/[\w~-][\w.~-]*)*", re.ASCII)
_HEADER_NAME = re.compile(r"[\w-]*", re.ASCII)


@dataclass(frozen=True)
class Access:
    password: str = field(default="", repr=False)
    no_password: bool = False  # allows listening beyond loopback without a password
    allowed_hosts: tuple[str, ...] = ()
    base_path: str = ""  # empty, or like /tools/dflboard
    trusted_proxies: tuple[str, ...] = LOOPBACK_PROXIES
    owner_header: str = ""
    api_token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        for name in self.allowed_hosts:
            if not (_HOST_NAME.fullmatch(name) or _address(name)):
                raise InputError(
                    f"--allowed-hosts has '{name}'. Give names without a scheme or a port, "
                    "such as dfl.example.org or *.example.org.",
                    code="bad_option",
                )
        if not _BASE_PATH.fullmatch(self.base_path):
            raise InputError(
                f"--base-path is '{self.base_path}'. Give a plain path, such as /dflboard.", code="bad_option"
            )
        for proxy in self.trusted_proxies:
            try:
                ipaddress.ip_network(proxy)
            except ValueError:
                raise InputError(
                    f"--trusted-proxies has '{proxy}'. Give addresses or networks, such as 172.16.0.0/12.",
                    code="bad_option",
                ) from None
        if not _HEADER_NAME.fullmatch(self.owner_header):
            raise InputError(
                f"--owner-header is '{self.owner_header}'. Give a header's name, such as X-Forwarded-User.",
                code="bad_option",
            )

    @property
    def health_path(self) -> str:
        return self.base_path + HEALTH

    def check(self, host: str) -> None:
        """Refuse to listen on a network without a password, unless --no-password says that something else guards it."""
        if not (self.password or self.no_password or is_loopback(host)):
            raise InputError(
                f"Listening on '{host}' would show every study to anyone who can reach this machine. "
                "Set DFLBOARD_PASSWORD. If something else guards the dashboard, such as a proxy with "
                "its own login, pass --no-password or set DFLBOARD_NO_PASSWORD=1.",
                code="missing_option",
            )

    def host_names(self, host: str) -> tuple[str, ...]:
        """Return the host names that a server listening on `host` answers to: loopback names and `allowed_hosts`.

        Beyond loopback and with no `allowed_hosts`, they include "*", which matches any name.
        """
        if is_loopback(host):
            return (*LOOPBACK_NAMES, host, *self.allowed_hosts)
        return (*LOOPBACK_NAMES, *(self.allowed_hosts or ("*",)))


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
