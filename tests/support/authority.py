"""An authorisation server on loopback, with the paths and habits that Google and Microsoft document.

It is stricter than either: a rotated refresh token ends the whole grant if it is used again.
"""

import base64
import hashlib
import json
import re
import secrets
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

from tests.support.servers import threaded

CLIENT_ID, CLIENT_SECRET = "the-owners-client", "the-desktop-secret"
GOOGLE_SCOPE = "https://mail.google.com/"
MICROSOFT_SCOPES = {"https://outlook.office.com/IMAP.AccessAsUser.All", "offline_access"}
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
TENANT = re.compile(r"/([^/]+)/oauth2/v2\.0(?=/)")


class No(Exception):
    pass


def require(condition, error):
    if not condition:
        raise No(error)


@dataclass
class Grant:
    user: str
    refresh_tokens: list[str] = field(default_factory=list)
    revoked: bool = False


class Authority:
    url = ""

    def __init__(self):
        self.reset()

    def reset(self):
        self.grants, self.access, self.codes, self.devices = [], {}, {}, {}
        self.requests, self.tenants = [], set()
        self.scripted = []  # (status, body, headers), given before any honest answer
        self.delay = 0
        self.drips = None  # an answer in two parts, of which the second comes a byte at a time

    def keys(self, provider):
        keys = {"oauth2_provider": provider, "oauth2_client_id": CLIENT_ID, "oauth2_server": self.url}
        return keys | {"oauth2_client_secret": CLIENT_SECRET if provider == "google" else None}

    def will_refuse(self, *errors, status=400, description="", headers=None):
        self.scripted += [(status, {"error": e, "error_description": description}, headers or {}) for e in errors]

    def granted(self, user):
        """The refresh token of a sign-in that is over."""
        return self._first_tokens(user)["refresh_token"]

    def revoke(self):
        for grant in self.grants:
            grant.revoked = True

    def secrets(self):
        return [CLIENT_SECRET, *self.access, *(token for grant in self.grants for token in grant.refresh_tokens)]

    def enter_code(self, user_code, user):
        """The owner, on Microsoft's page."""
        next(device for device in self.devices.values() if device["user_code"] == user_code)["user"] = user

    def consent(self, url, user, why_not=""):
        """The owner, on the provider's page; with no user, it is declined. Returns where the browser is sent."""
        page, _, query = url.removeprefix(self.url).partition("?")
        asked = dict(parse_qsl(query))
        assert (asked["client_id"], asked["response_type"], asked["code_challenge_method"]) == (
            CLIENT_ID,
            "code",
            "S256",
        )
        if TENANT.sub("microsoft", page) == "microsoft/authorize":
            assert (set(asked["scope"].split()), "prompt" in asked) == (MICROSOFT_SCOPES, False)
            assert re.fullmatch(r"http://localhost:\d+", asked["redirect_uri"])
        else:
            assert (page, asked["scope"], asked["access_type"]) == ("/o/oauth2/v2/auth", GOOGLE_SCOPE, "offline")
            assert urlsplit(asked["redirect_uri"]).hostname == "127.0.0.1"
        code = f"4/{secrets.token_urlsafe()}"
        self.codes[code] = asked | {"user": user}
        answer = {"code": code} if user else {"error": "access_denied", "error_description": why_not}
        return f"{asked['redirect_uri']}?{urlencode({'state': asked['state']} | answer)}"

    def answer(self, path, form):
        if path == "/introspect":
            grant = self.access.get(form["token"])
            return 200, {"active": str(bool(grant and not grant.revoked)).lower(), "user": grant and grant.user}, {}
        self.requests.append(form)
        if self.scripted:
            return self.scripted.pop(0)
        try:
            return 200, self._honestly(path, form), {}
        except No as no:
            return 400, {"error": str(no)}, {}

    def _honestly(self, path, form):
        if tenant := TENANT.match(path):
            self.tenants.add(tenant[1])
        require(form.get("client_id") == CLIENT_ID, "invalid_client")
        require(form.get("client_secret") == (None if tenant else CLIENT_SECRET), "invalid_client")
        match TENANT.sub("microsoft", path), form.get("grant_type"):
            case "microsoft/devicecode", None:
                return self._new_device_code(form)
            case "microsoft/token", grant_type if grant_type == DEVICE_GRANT:
                return self._poll(form)
            case "microsoft/token" | "/token", "authorization_code":
                return self._redeem(form)
            case "microsoft/token" | "/token", "refresh_token":
                return self._refresh(form, rotates=bool(tenant))
        raise No("unsupported_grant_type")

    def _new_device_code(self, form):
        require(set(form["scope"].split()) == MICROSOFT_SCOPES, "invalid_scope")
        code = {"device_code": secrets.token_urlsafe(), "user_code": secrets.token_hex(4).upper()}
        self.devices[code["device_code"]] = dict(code)
        return code | {"verification_uri": f"{self.url}/devicelogin", "expires_in": 900, "interval": 1}

    def _poll(self, form):
        require(form["device_code"] in self.devices, "bad_verification_code")
        require("user" in self.devices[form["device_code"]], "authorization_pending")
        return self._first_tokens(self.devices.pop(form["device_code"])["user"])

    def _redeem(self, form):
        asked, verifier = self.codes.pop(form["code"], None), form.get("code_verifier", "")
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
        require(asked and re.fullmatch(r"[\w.~-]{43,128}", verifier), "invalid_grant")
        require((challenge, form["redirect_uri"]) == (asked["code_challenge"], asked["redirect_uri"]), "invalid_grant")
        require(form.get("scope", GOOGLE_SCOPE) == asked["scope"], "invalid_scope")
        return self._first_tokens(asked["user"])

    def _refresh(self, form, rotates):
        grant = next((grant for grant in self.grants if form["refresh_token"] in grant.refresh_tokens), None)
        require(grant, "invalid_grant")
        grant.revoked |= form["refresh_token"] != grant.refresh_tokens[-1]
        require(not grant.revoked, "invalid_grant")
        tokens = self._tokens(grant, rotates)
        time.sleep(self.delay)
        return tokens

    def _first_tokens(self, user):
        self.grants.append(Grant(user))
        return self._tokens(self.grants[-1], rotates=True)

    def _tokens(self, grant, rotates):
        tokens = {"token_type": "Bearer", "expires_in": 3599, "access_token": secrets.token_urlsafe()}
        self.access[tokens["access_token"]] = grant
        if rotates:
            tokens["refresh_token"] = f"1//{secrets.token_urlsafe()}!*$+="
            grant.refresh_tokens.append(tokens["refresh_token"])
        return tokens


@contextmanager
def running(tls=None):
    authority = Authority()

    class Endpoint(BaseHTTPRequestHandler):
        def setup(self):
            if tls:
                self.request = tls.wrap_socket(self.request, server_side=True)
            super().setup()

        def finish(self):
            super().finish()
            self.request.close()

        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            with suppress(ConnectionError):  # the client has given up
                self._drip() if authority.drips else self._answer(form)

        def _drip(self):
            at_once, slowly = authority.drips
            self.wfile.write(at_once)
            for byte in slowly:
                self.wfile.write(bytes([byte]))
                time.sleep(0.01)

        def _answer(self, form):
            status, body, headers = authority.answer(self.path, form)
            if status is None:  # it hangs up
                return
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in ({"Content-Type": "application/json", "Content-Length": len(content)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with threaded(Endpoint) as port:
        authority.url = f"{'https' if tls else 'http'}://127.0.0.1:{port}"
        yield authority


def dovecot_settings(authority, directory):
    """Dovecot takes XOAUTH2, and asks the authority whose each token is."""
    (directory / "oauth2.conf").write_text(
        f"introspection_url = {authority.url}/introspect\nintrospection_mode = post\nusername_attribute = user\n"
        "active_attribute = active\nactive_value = true\n"
    )
    passdb = f"passdb {{\ndriver = oauth2\nmechanisms = xoauth2\nargs = {directory}/oauth2.conf\n}}"
    return f"auth_mechanisms = plain xoauth2\n{passdb}"


def visit(address):
    """As the browser does. Returns the status."""
    try:
        response = build_opener(ProxyHandler({})).open(address, timeout=10)
    except HTTPError as error:
        response = error
    with response:
        return response.status
