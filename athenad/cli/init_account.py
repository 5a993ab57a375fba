"""How init arrives at the account's keys: which server, and which way to log in."""

from typing import TYPE_CHECKING, Any

import typer

from athenad.config import providers
from athenad.config.providers import Provider
from athenad.config.schema import SECRET_KEYS
from athenad.oauth.client import Issuer

if TYPE_CHECKING:
    from athenad.config.discovery import DnsAnswer


def usual_server(domain: str) -> Provider:
    return providers.for_domain(domain) or Provider(f"imap.{domain}")


def ask_for_server(domain: str) -> Provider:
    """A server that only DNS names is shown first, and needs a yes."""
    if found := _look_up(domain):
        host = found.provider.host
        is_plausible = providers.is_within(host, domain) or providers.is_known(host)  # RFC 6186, 6
        print(f"The {found.record} record of {domain} points to {found.url}.")
        if not is_plausible:
            print(f"That is outside {domain}, and DNS can be forged. Go on only if you know it for your provider's.")
        if typer.confirm(f"Send your login to {host}?", default=is_plausible):
            return found.provider
    return confirm_server(usual_server(domain))


def confirm_server(proposed: Provider) -> Provider:
    typed = typer.prompt("IMAP server (host, host:port, or imap://host for STARTTLS)", default=proposed.host)
    return proposed if typed == proposed.host else providers.for_host(typed)


def hint_from_dns(domain: str) -> str | None:
    """Without an owner to ask, nothing is sent to a server that only DNS names."""
    found = _look_up(domain)
    if found is None or found.provider == usual_server(domain):
        return None
    return f"The {found.record} record of {domain} points elsewhere. If you trust that server, add --host {found.url}"


def account_keys(provider: Provider, given: dict[str, Any], *, asking: bool) -> dict[str, Any]:
    keys = {"host": provider.host} | _unusual_settings(provider) | given
    has_secret = not keys.keys().isdisjoint(SECRET_KEYS)
    if provider.advice and keys.keys().isdisjoint(("oauth2_client_id", "oauth2_command")):
        print(provider.advice)
    if asking and provider.issuer and not has_secret:
        keys |= _offer_tokens(provider)
    is_at_google = keys.get("oauth2_provider", provider.issuer) == Issuer.GOOGLE
    if asking and is_at_google and "oauth2_client_id" in keys and "oauth2_client_secret" not in keys:
        keys["oauth2_client_secret"] = typer.prompt("Client secret", hide_input=True)
    return keys


def _unusual_settings(provider: Provider) -> dict[str, Any]:
    """The file names only what is not the default."""
    usual = Provider(provider.host)
    if (provider.port, provider.security) == (usual.port, usual.security):
        return {}
    return {"port": provider.port, "security": provider.security}


def _offer_tokens(provider: Provider) -> dict[str, str]:
    instead = "a password" if provider.takes_passwords else "a token command"
    if provider.takes_passwords:
        print("Or sign in with a browser. That needs a client id of your own: see docs/guides/login.md.")
    if client_id := typer.prompt(f"Client id (leave empty for {instead})", default="", show_default=False).strip():
        return {"oauth2_client_id": client_id}
    return {} if provider.takes_passwords else {"oauth2_command": typer.prompt("Token command")}


def _look_up(domain: str) -> "DnsAnswer | None":
    from athenad.config import discovery  # the daemon has no use for its library

    return None if providers.for_domain(domain) else discovery.find(domain)
