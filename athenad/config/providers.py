"""The settings that `athenad init` proposes for an address."""

from typing import NamedTuple


class Provider(NamedTuple):
    host: str
    port: int = 993
    security: str = "tls"
    advice: str = ""
    needs_oauth2: bool = False


_APP_PASSWORD = "Use an app password, made in your account's security settings, not your usual password."
_THIS_MACHINE = "127.0.0.1"
_KNOWN = {
    "gmail.com googlemail.com": Provider("imap.gmail.com", advice=_APP_PASSWORD),
    "outlook.com hotmail.com live.com msn.com": Provider(
        "outlook.office365.com", advice="Microsoft needs a token command: see docs/providers.md.", needs_oauth2=True
    ),
    "icloud.com me.com mac.com": Provider("imap.mail.me.com", advice=_APP_PASSWORD),
    "yahoo.com ymail.com": Provider("imap.mail.yahoo.com", advice=_APP_PASSWORD),
    "fastmail.com fastmail.fm": Provider("imap.fastmail.com", advice=_APP_PASSWORD),
    "proton.me protonmail.com pm.me": Provider(
        _THIS_MACHINE,
        port=1143,
        security="starttls",
        advice="Proton Bridge must run. Use its password, and give its certificate with --ca-file.",
    ),
}


def for_address(address: str) -> Provider:
    domain = address.rpartition("@")[2].lower()
    return next((known for domains, known in _KNOWN.items() if domain in domains.split()), Provider(f"imap.{domain}"))


def for_host(host: str) -> Provider:
    if host == _THIS_MACHINE:  # which may be any server
        return Provider(host)
    return next((known for known in _KNOWN.values() if known.host == host), Provider(host))
