"""Asks DNS where a domain's mail is. Anyone on the way can forge the answer, so it is only ever a proposal."""

import re
from typing import Any, NamedTuple

import dns.exception
import dns.name
import dns.resolver

from athenad.config import providers
from athenad.config.providers import Provider

LOOKUP_SECONDS = 2

_SERVICES = {"_imaps": "tls", "_imap": "starttls"}  # in the order of RFC 8314, 5.1
_HOST = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")


class DnsAnswer(NamedTuple):
    provider: Provider
    record: str  # SRV or MX

    @property
    def url(self) -> str:
        """As --host takes it."""
        scheme = "imaps" if self.provider.security == "tls" else "imap"
        return f"{scheme}://{self.provider.host}:{self.provider.port}"


def find(domain: str) -> DnsAnswer | None:
    refusals = 0
    for service, security in _SERVICES.items():
        records = _records(f"{service}._tcp.{domain}", "SRV")
        if provider := _preferred_server(records, security):
            return DnsAnswer(provider, "SRV")
        refusals += any(record.target == dns.name.root for record in records)
    if refusals == len(_SERVICES):  # the target "." says that there is no such service (RFC 6186, 3.4)
        return None
    for record in sorted(_records(domain, "MX"), key=lambda record: record.preference):
        if (host := _host(record.exchange)) and (provider := providers.for_exchanger(host)):
            return DnsAnswer(provider, "MX")
    return None


def _preferred_server(records: list[Any], security: str) -> Provider | None:
    """The configuration holds one host, so among equals it is the heaviest, and not RFC 2782's random one."""
    for record in sorted(records, key=lambda record: (record.priority, -record.weight)):
        if record.port and (host := _host(record.target)):
            return providers.for_host(host)._replace(port=record.port, security=security)
    return None


def _host(name: dns.name.Name) -> str | None:
    """A name in DNS may hold any byte."""
    host = name.to_text(omit_final_dot=True).lower()
    return host if _HOST.fullmatch(host) else None


def _records(name: str, kind: str) -> list[Any]:
    try:
        return list(dns.resolver.resolve(name, kind, search=False, lifetime=LOOKUP_SECONDS))
    except (dns.exception.DNSException, OSError, UnicodeError):
        return []
