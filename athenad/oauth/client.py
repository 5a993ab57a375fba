"""The owner's registered application, and where its provider answers."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

LOGIN_NAME = "login.json"  # in the state directory


class Issuer(StrEnum):
    GOOGLE = "google"
    MICROSOFT = "microsoft"


_SCOPES = {
    Issuer.GOOGLE: "https://mail.google.com/",
    Issuer.MICROSOFT: "https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
}


@dataclass(frozen=True)
class Client:
    issuer: Issuer
    id: str
    secret: str | None = field(repr=False)
    tenant: str
    server: str | None  # in place of the provider's own
    user: str
    imap_host: str
    directory: Path  # where its login is kept
    timeout: float

    @property
    def name(self) -> str:
        return self.issuer.title()

    @property
    def scope(self) -> str:
        return _SCOPES[self.issuer]

    @property
    def scope_of_tokens(self) -> str | None:
        """Microsoft's grants span several services, so each request for a token has to say which."""
        return self.scope if self.issuer is Issuer.MICROSOFT else None

    @property
    def sign_in_url(self) -> str:
        """The page for the browser."""
        if self.issuer is Issuer.GOOGLE:
            return f"{self.server or 'https://accounts.google.com'}/o/oauth2/v2/auth"
        return self._at_microsoft("authorize")

    def redirect_uri(self, port: int) -> str:
        """The address is safer than the name (RFC 8252, 8.3), but Microsoft's portal registers only the name."""
        return f"http://127.0.0.1:{port}/" if self.issuer is Issuer.GOOGLE else f"http://localhost:{port}"

    @property
    def device_code_url(self) -> str:
        return self._at_microsoft("devicecode")

    @property
    def token_url(self) -> str:
        if self.issuer is Issuer.GOOGLE:
            return f"{self.server or 'https://oauth2.googleapis.com'}/token"
        return self._at_microsoft("token")

    def _at_microsoft(self, endpoint: str) -> str:
        return f"{self.server or 'https://login.microsoftonline.com'}/{self.tenant}/oauth2/v2.0/{endpoint}"
