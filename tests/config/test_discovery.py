"""Which server is proposed for an address."""

import dns.resolver
import pytest

from athenad.config import discovery, providers
from tests.support import dns_server

IMAPS, IMAP, MX = "_imaps._tcp.own.example SRV", "_imap._tcp.own.example SRV", "own.example MX"
AT_GOOGLE = {MX: ["1 smtp.google.com."]}


@pytest.fixture
def zone(monkeypatch):
    with dns_server.serving() as zone:
        monkeypatch.setattr(dns.resolver, "default_resolver", dns_server.resolver_at(zone.port))
        yield zone


@pytest.mark.parametrize(
    ("domain", "host"),
    [
        ("Hotmail.co.uk", "outlook.office365.com"),
        ("outlook.de", "outlook.office365.com"),
        ("live.fr.", "outlook.office365.com"),
        ("yahoo.fr", "imap.mail.yahoo.com"),
        ("yahoo.co.jp", "imap.mail.yahoo.co.jp"),
        ("myyahoo.com", "imap.mail.yahoo.com"),
        ("cox.net", "imap.mail.yahoo.com"),
        ("aol.de", "imap.aol.com"),
        ("verizon.net", "imap.aol.com"),
        ("cs.com", "imap.aol.com"),
        ("gmx.at", "imap.gmx.net"),
        ("gmx.co.uk", "imap.gmx.com"),
        ("web.de", "imap.web.de"),
        ("t-online.de", "secureimap.t-online.de"),
        ("126.com", "imap.126.com"),
        ("yahoo.evil.example", None),
        ("hotmail.co.uk.evil.example", None),
        ("notgmail.com", None),
        ("live.example", None),
        ("", None),
    ],
)
def test_a_providers_domains_are_known_and_look_alikes_are_not(domain, host):
    provider = providers.for_domain(providers.domain_of(f"me@{domain}"))
    assert (provider and provider.host) == host


@pytest.mark.parametrize(
    ("records", "url"),
    [
        ({IMAPS: ["20 9 993 c.example.", "10 1 993 b.example.", "10 5 9993 A.example."]}, "imaps://a.example:9993"),
        ({IMAPS: ["9 0 993 a.example."], IMAP: ["0 0 143 b.example."]} | AT_GOOGLE, "imaps://a.example:993"),
        ({IMAPS: ["0 0 0 ."], IMAP: ["0 0 143 b.example."]}, "imap://b.example:143"),
        ({IMAPS: ["0 0 993 ."], IMAP: ["0 0 0 ."]} | AT_GOOGLE, None),
        ({IMAP: ["0 0 0 ."]} | AT_GOOGLE, "imaps://imap.gmail.com:993"),
        ({IMAPS: [r"0 0 993 a\027[2J.example.", "0 0 993 own.example/.evil.example."]}, None),
        ({IMAPS: None, IMAP: None} | AT_GOOGLE, "imaps://imap.gmail.com:993"),
        ({MX: ["10 own-example.mail.protection.outlook.com."]}, "imaps://outlook.office365.com:993"),
        ({MX: ["0 own-example.o-v1.mx.microsoft."]}, "imaps://outlook.office365.com:993"),
        ({MX: ["20 ASPMX.L.GOOGLE.COM.", "10 in1-smtp.messagingengine.com."]}, "imaps://imap.fastmail.com:993"),
        ({MX: ["10 mx01.mail.icloud.com."]}, "imaps://imap.mail.me.com:993"),
        ({MX: ["10 mx-aol.mail.gm0.yahoodns.net."]}, "imaps://imap.aol.com:993"),
        ({MX: ["10 mail.protonmail.ch."]}, "imap://127.0.0.1:1143"),
        ({MX: ["1 notgoogle.com.", "2 google.com.evil.example.", "0 ."]}, None),
        ({}, None),
    ],
)
def test_srv_comes_before_mx(zone, monkeypatch, records, url):
    if None in records.values():
        monkeypatch.setattr(discovery, "LOOKUP_SECONDS", 0.5)
    zone.update(records)
    found = discovery.find("own.example")
    assert (found and found.url) == url


@pytest.mark.parametrize("domain", ["", "a..b", "x" * 300, "bü cher.example", "\udcff.example"], ids=range(5))
def test_a_mistyped_domain_finds_nothing(zone, domain):
    assert discovery.find(domain) is None
