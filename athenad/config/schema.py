"""The one schema behind validation and the commented sample file."""

import ipaddress
import os
import re
from collections.abc import Callable
from datetime import time
from itertools import permutations
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
    model_validator,
)

from athenad.config import providers
from athenad.domain.cards.layout import DEFAULT_ROOT, Layout, Style
from athenad.domain.folders import INBOX, SPECIAL, Role, is_under, lineage
from athenad.domain.folders.roles import DEFAULT_UNCATEGORIZED
from athenad.domain.folders.special_names import roles_by_name
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.settings import NEVER, USUAL_ASIDE, Mode, Pace, Settings, Switch, WrittenRule, usual_summary
from athenad.oauth.client import Client, Issuer

_OR_BY_CARD = "Leave it out to set it by a card in Athena/Settings."
_NO, _YES = (NEVER, "off", "no", "none", "false"), ("on", "yes", "true")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_UNITS = r"s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?"


def seconds(value: object) -> float:
    text = str(value).strip().lower()
    if not re.fullmatch(rf"0|(?:\d+(?:\.\d+)?\s*(?:{_UNITS})\s*)+", text):
        raise ValueError(f"{value!r} is not a length of time; write a number and a unit, such as 90s, 10m or 2d")
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(r"([\d.]+)\s*(\w)", text))


def _certainty(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"[\d.]+\s*%", value):
        return float(value[:-1]) / 100
    return value


def _time_of_day(value: object) -> time:
    typed = re.fullmatch(r"(\d\d?)(?:[:.h](\d\d)(?::00)?)?\s*(?:([ap])\.?m\.?)?", str(value).strip().lower())
    if typed and (typed[2] or typed[3]):
        hour, minute, half = int(typed[1]), int(typed[2] or 0), typed[3]
        if minute < 60 and (1 <= hour <= 12 if half else hour < 24):
            return time(hour % 12 + 12 * (half == "p") if half else hour, minute)
    raise ValueError(f'{value!r} is not a time of day; write it as "08:00" or "18:30"')


def _or_never(read: Callable[[object], object]) -> BeforeValidator:
    def validate(value: object) -> object:
        if value is None:  # the key is not set, which is not the same as the word "none"
            return None
        if str(value).strip().lower() in _NO:
            return NEVER
        try:
            return read(value)
        except ValueError as error:
            raise ValueError(f"{error}, or {NEVER}") from None

    return BeforeValidator(validate)


def _pace(value: Any) -> Any:
    return re.sub(r"[\s_]+", "-", value.strip().lower()) if isinstance(value, str) else value


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("directory", Path()) / os.path.expanduser(path)  # noqa: PTH111 (never raises)


def _one_or_many(value: Any) -> Any:
    if isinstance(value, str) and "," in value:
        raise ValueError(f"a list needs brackets: write [{value}]")
    return [value] if isinstance(value, str) else value


def _address(typed: str) -> str:
    """Also as copied from a header, `Name <address>`, or with a wildcard before a domain."""
    address = typed.rpartition("<")[2].removesuffix(">").casefold().removeprefix("mailto:").lstrip("*@.")
    if not re.fullmatch(r"[^\s*,;]+[.@][^\s*,;]+", address):
        raise ValueError(f"{typed!r} is not one address or domain, such as boss@example.org or example.org")
    return address


def _folder_to_make(typed: str, example: str) -> str:
    levels = [level.strip() for level in typed.strip("/").split("/")]
    path = "/".join(levels)
    if not all(levels) or not path.isprintable() or set(path) & set("*%"):
        raise ValueError(f"{typed!r} is not a folder's name, such as {example} or Tools/{example}")
    if path.upper() == INBOX or path.upper().startswith(f"{INBOX}."):
        raise ValueError(f"leave INBOX out, as in {example}; a server's INBOX. prefix is added for you")
    if set(roles_by_name(lineage(path)).values()) & SPECIAL:
        raise ValueError(f"{path} is, or is in, one of a mail client's special folders; choose another name")
    return path


def _root(typed: str) -> str:
    return _folder_to_make(typed, "Assistant")


def _aside_folder(typed: str | None, info: ValidationInfo) -> str | None:
    """People take these keys for switches too."""
    usual = USUAL_ASIDE[Switch(f"folders.{info.field_name}")]
    if typed is None:
        return None
    if typed.lower() in _NO:
        return NEVER
    return usual if typed.lower() in _YES else _folder_to_make(typed, usual)


def _credential(typed: str) -> str:
    """The message does not repeat it."""
    if not re.fullmatch(r"[!-~]+", typed):
        raise ValueError("must be one word, without spaces or invisible characters; copy it again")
    return typed


def _tenant(typed: str) -> str:
    if not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)*", typed):
        raise ValueError(f"{typed!r} is not a tenant; write its id or domain, or consumers, organizations or common")
    return typed


def _secure_url(typed: str) -> str:
    url = urlsplit(typed)
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./-]*)?", typed, re.ASCII) or not url.hostname or url.port == 0:
        raise ValueError("must be an address such as https://login.example.org")
    if url.scheme != "https" and not _is_loopback(url.hostname):
        raise ValueError("http would send the tokens unencrypted; use https")
    return typed.rstrip("/")


_any_case = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Duration = Annotated[float, BeforeValidator(seconds)]
File = Annotated[Path, AfterValidator(_beside_the_file)]
Names = Annotated[list[str], BeforeValidator(_one_or_many)]
Address = Annotated[str, AfterValidator(_address)]
Addresses = Annotated[list[Address], BeforeValidator(_one_or_many)]
Credential = Annotated[str, AfterValidator(_credential)]
Name = Annotated[str, Field(min_length=1, pattern=r"^[^\x00-\x1f]*$")]
AsideFolder = Annotated[Name | None, AfterValidator(_aside_folder)]


def _key(text: str, example: str, **options: Any) -> Any:
    return Field(description=text, examples=[example], validate_default=True, **options)


class Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class Account(Keys):
    host: Name = _key("The IMAP server. imaps://host:port works too.", "imap.example.org")
    user: Name = _key("The name to log in with.", "me@example.org")
    password_file: File | None = _key(
        "A file that holds the password. Set at most one of this and the next three keys. "
        "With none, the systemd credential named password is read.",
        "~/.config/athenad/password",
        default=None,
    )
    password_command: str | None = _key("A command that prints the password.", "pass show mail", default=None)
    oauth2_command: str | None = _key(
        "A command that prints an XOAUTH2 access token. It runs at every login.",
        "oama access me@example.org",
        default=None,
    )
    oauth2_client_id: Credential | None = _key(
        "Your own application's id at Google or Microsoft, for `athenad login`. See docs/guides/login.md.",
        "00001111-aaaa-2222-bbbb-3333cccc4444",
        default=None,
    )
    oauth2_client_secret: Credential | None = _key(
        "The secret that Google gives with that id. Microsoft needs none.", "GOCSPX-example", default=None, repr=False
    )
    oauth2_provider: Annotated[Literal["google", "microsoft"], _any_case] | None = _key(
        "google or microsoft, if host is not their usual one.", "microsoft", default=None
    )
    oauth2_tenant: Annotated[str, _any_case, AfterValidator(_tenant)] = _key(
        "Your Microsoft tenant's id if the application is for it alone, or consumers if for personal accounts alone.",
        "common",
        default="common",
    )
    oauth2_server: Annotated[str, AfterValidator(_secure_url)] | None = _key(
        "Sign in here instead of at the provider, as for a test. http works only to this machine.",
        "https://login.example.org",
        default=None,
    )
    port: int | None = _key("By default 993 with tls, otherwise 143.", "993", default=None, ge=1, le=65535)
    security: Annotated[Literal["tls", "starttls", "none"], _any_case] = _key(
        "tls, starttls, or none (only to this machine). Certificates are always verified.", "tls", default="tls"
    )
    ca_file: File | None = _key(
        "Trust this certificate or authority instead of the system's.", "/etc/athenad/ca.pem", default=None
    )
    timeout: Duration = _key("How long to wait for the server's answer.", "60s", default="60s", gt=0)

    _state: Path = PrivateAttr()  # Config sets it

    @model_validator(mode="before")
    @classmethod
    def _unpack_host(cls, keys: Any) -> Any:
        host = keys.get("host") if isinstance(keys, dict) else None
        if not isinstance(host, str) or not ("/" in host or host.count(":") == 1):
            return keys
        url = urlsplit(host if "//" in host else f"//{host}")
        if url.scheme not in ("", "imap", "imaps") or not url.hostname:
            raise ValueError("host must be a server's name, such as imap.example.org, or start with imaps://")
        if url.port and str(keys.get("port", url.port)) != str(url.port):
            raise ValueError(f"host names port {url.port} but port is {keys['port']}; remove one of them")
        implied = {"port": url.port, "security": "starttls" if url.scheme == "imap" else "tls"}
        return implied | keys | {"host": url.hostname}

    @model_validator(mode="after")
    def _complete_the_client(self) -> Self:
        if self.oauth2_client_id is None:
            return self
        if self._issuer is None:
            raise ValueError("oauth2_client_id works only at Google and Microsoft; if host is one, set oauth2_provider")
        if self._issuer is Issuer.GOOGLE and self.oauth2_client_secret is None:
            raise ValueError("Google needs oauth2_client_secret too; it is shown with the client id")
        if self._issuer is Issuer.MICROSOFT and self.oauth2_client_secret is not None:
            raise ValueError("Microsoft refuses a secret from an application like this; remove oauth2_client_secret")
        return self

    @property
    def _issuer(self) -> Issuer | None:
        return Issuer(self.oauth2_provider) if self.oauth2_provider else providers.for_host(self.host).issuer

    @property
    def uses_tokens(self) -> bool:
        return bool(self.oauth2_command or self.oauth2_client_id)

    @property
    def oauth2_client(self) -> Client | None:
        """Set if the tokens come from `athenad login`."""
        if self.oauth2_client_id is None or self._issuer is None:
            return None
        return Client(
            issuer=self._issuer,
            id=self.oauth2_client_id,
            secret=self.oauth2_client_secret,
            tenant=self.oauth2_tenant,
            server=self.oauth2_server,
            user=self.user,
            imap_host=self.host,
            directory=self._state,
            timeout=self.timeout,
        )

    def kept_in(self, directory: Path) -> Self:
        """The same account, with its login in another directory."""
        account = self.model_copy()
        account._state = directory
        return account

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port or (993 if self.security == "tls" else 143)


class FolderKeys(Keys):
    watch: Names = _key("Folders whose new mail is sorted.", "[INBOX]", default=["INBOX"])
    exclude: Names = _key(
        "Folders that are never learned or proposed, with their subfolders. Write / between levels; "
        "* matches anything.",
        "[Private, Old/*]",
        default=[],
    )
    archives: Names = _key(
        "Catch-all folders, beyond those named Archive: not learned, but topics can be found in them.",
        "[Misc, Saved]",
        default=[],
    )
    uncategorized: Name = _key(
        "Where the modes move and tidy put uncertain mail. INBOX leaves it where it arrived.",
        DEFAULT_UNCATEGORIZED,
        default=DEFAULT_UNCATEGORIZED,
    )
    snooze: AsideFolder = _key(
        f"Mail that you drag to Tomorrow, Weekend or Next week in this folder returns then. Or never. {_OR_BY_CARD}",
        USUAL_ASIDE[Switch.SNOOZE],
        default=None,
    )
    blocked: AsideFolder = _key(
        f"Drag a message to this folder, and its sender's new mail goes there too. Or never. {_OR_BY_CARD}",
        USUAL_ASIDE[Switch.BLOCKED],
        default=None,
    )
    strangers: AsideFolder = _key(
        f"A person's first mail waits in this folder, and leads the summary. Or never. {_OR_BY_CARD}",
        USUAL_ASIDE[Switch.STRANGERS],
        default=None,
    )
    trash: Names = _key(
        "Your Trash, if `athenad check` does not know it by its name. Nothing is ever filed there.",
        "[Rubbish]",
        default=[],
    )
    junk: Names = _key("The same for Junk.", "[Unwanted]", default=[])
    sent: Names = _key("The same for Sent.", "[Outgoing]", default=[])
    drafts: Names = _key("The same for Drafts.", "[Unfinished]", default=[])
    learn: Names = _key(
        "Folders to learn although their name or their mail makes athenad take them for special.", "[Notes]", default=[]
    )
    timing: dict[Name, Annotated[Pace, BeforeValidator(_pace)]] = _key(
        "When a folder's mail leaves INBOX, if not as `athenad check` shows: at-once, after-reading or never.",
        "{Newsletters: at-once, Bank: after-reading, Taxes: never}",
        default={},
    )
    root: Annotated[Name, AfterValidator(_root)] = _key(
        "The folder that athenad's own folders go under. Change it if you have one of this name.",
        DEFAULT_ROOT,
        default=DEFAULT_ROOT,
    )

    @model_validator(mode="after")
    def _keep_mail_out_of_the_root(self) -> Self:
        if "root" in self.model_fields_set and is_under(self.uncategorized.casefold(), self.root.casefold()):
            raise ValueError(f"uncategorized holds real mail, so it cannot be in {self.root}; change one of the two")
        return self

    @model_validator(mode="after")
    def _give_each_its_own_folder(self) -> Self:
        others = {"folders.root": self.root, "folders.uncategorized": self.uncategorized}
        for (key, path), (other_key, other) in permutations((others | dict(self.aside.items())).items(), 2):
            is_shared = is_under(path.casefold(), other.casefold()) and other.upper() != INBOX
            if is_shared and (key in self.aside or other_key in self.aside):
                raise ValueError(f"{key} cannot be, or be in, {other}, which is {other_key}; change one of the two")
        return self

    @property
    def aside(self) -> dict[Switch, str]:
        named = {Switch.SNOOZE: self.snooze, Switch.BLOCKED: self.blocked, Switch.STRANGERS: self.strangers}
        return {switch: path for switch, path in named.items() if path and path != NEVER}

    @property
    def special(self) -> dict[Role, list[str]]:
        """The key of each has the name of its role."""
        return {Role.TRASH: self.trash, Role.JUNK: self.junk, Role.SENT: self.sent, Role.DRAFTS: self.drafts}


class StayInInbox(Keys):
    senders: Addresses = _key("Addresses, or whole domains.", "[boss@example.org, example.net]", default=[])
    lists: Addresses = _key("Mailing lists, by their List-Id.", "[alerts.example.org]", default=[])

    @property
    def origins(self) -> tuple[Origin, ...]:
        return *(Origin(OriginKind.SENDER, name) for name in self.senders), *map(_list, self.lists)


class RuleKeys(Keys):
    sender: Address | None = None
    list: Address | None = None
    folder: Name

    @model_validator(mode="after")
    def _name_one_origin(self) -> Self:
        if (self.sender is None) == (self.list is None):
            raise ValueError("a rule needs either sender or list, as in {sender: shop.example, folder: Receipts}")
        return self

    @property
    def rule(self) -> WrittenRule:
        origin = Origin(OriginKind.SENDER, self.sender) if self.sender else _list(self.list or "")
        return WrittenRule(origin, self.folder)


def _list(typed: str) -> Origin:
    """People also write the address that they post to."""
    return Origin(OriginKind.LIST, typed.replace("@", "."))


def _without_contradictions(rules: list[RuleKeys]) -> list[RuleKeys]:
    folders: dict[Origin, str] = {}
    for origin, folder in (keys.rule for keys in rules):
        if folders.setdefault(origin, folder) != folder:
            raise ValueError(f"{origin.name} goes to both {folders[origin]} and {folder}; keep one rule")
    return rules


class Config(Keys):
    account: Account = Field(description="The mailbox.")
    mode: Annotated[Literal["tag", "move", "tidy"], _any_case] = _key(
        "tag only suggests. tidy keeps INBOX for what still needs you: offers and newsletters are filed on arrival, "
        "and the rest once you have read it. move files all that it is sure about on arrival. " + _OR_BY_CARD,
        "tidy",
        default="tag",
    )
    threshold: Annotated[float, BeforeValidator(_certainty)] = _key(
        "The certainty needed to tag or move, from 0 to 1.", "0.95", default=0.95, ge=0, le=1
    )
    move_after: Duration = _key("Time in INBOX before a move, so that phones notify.", "0s", default="0s")
    file_read_after: Duration = _key(
        "In tidy mode, how long mail stays in INBOX once read. The daemon leaves it for at least ten minutes.",
        "1d",
        default="1d",
    )
    file_unread_after: Annotated[float | Literal["never"], _or_never(seconds)] = _key(
        "In tidy mode, how long a routine receipt, statement or the like stays in INBOX unread, or never to wait for "
        "you to read it.",
        "7d",
        default="7d",
    )
    file_archived: bool = _key(
        f"Whether mail that you archive from INBOX goes on to its folder, in any mode. {_OR_BY_CARD}",
        "true",
        default=False,
    )
    summary_at: Annotated[time | Literal["never"] | None, _or_never(_time_of_day)] = _key(
        "The local time of a daily message in INBOX that lists the unread mail that was moved, or never. By default "
        f"08:00 in tidy mode or with folders.strangers, and otherwise never. {_OR_BY_CARD}",
        '"08:00"',
        default=None,
    )
    layout: Annotated[Literal["tree", "compact"], _any_case] = _key(
        "compact shows only the cards that need an answer, in four folders. tree shows all, in a folder for each view "
        "and for each of your folders.",
        "compact",
        default="compact",
    )
    state_dir: File | None = _key(
        "Where the store lives. By default $STATE_DIRECTORY, else $XDG_STATE_HOME/athenad.",
        "~/.local/state/athenad",
        default=None,
    )
    max_moves_per_hour: int = _key("More unasked moves than this pause filing.", "1000", default=1000, ge=1)
    cards_per_view: int = _key("The most cards in each view under folders.root.", "200", default=200, ge=0, le=2000)
    folders: FolderKeys = Field(FolderKeys(), description="Which folders do what.")
    stay_in_inbox: StayInInbox = Field(StayInInbox(), description="Mail that is never tagged or moved.")
    rules: Annotated[
        list[RuleKeys],
        BeforeValidator(lambda value: [value] if isinstance(value, dict) else value),
        AfterValidator(_without_contradictions),
    ] = _key(
        "Where the mail of an address, a domain or a List-Id goes, whatever the model thinks.",
        "[{sender: shop.example, folder: Receipts}, {list: dev.lists.example.org, folder: Work/Dev}]",
        default=[],
    )

    @model_validator(mode="after")
    def _tell_the_account_where_its_login_is(self) -> Self:
        self.account._state = self.state
        return self

    @property
    def state(self) -> Path:
        from_systemd = os.environ.get("STATE_DIRECTORY", "").partition(":")[0]
        xdg = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
        return self.state_dir or Path(from_systemd or xdg / "athenad")

    @property
    def settings(self) -> Settings:
        summary_at = self.summary_at or usual_summary(Mode(self.mode), self.folders.aside)
        named = self.model_fields_set | {f"folders.{key}" for key in self.folders.model_fields_set}
        return Settings(
            mode=Mode(self.mode),
            threshold=self.threshold,
            move_after=self.move_after,
            file_read_after=self.file_read_after,
            file_archived=self.file_archived,
            file_unread_after=None if self.file_unread_after == NEVER else self.file_unread_after,
            summary_at=None if summary_at == NEVER else summary_at,
            max_moves_per_hour=self.max_moves_per_hour,
            cards_per_view=self.cards_per_view,
            uncategorized=self.folders.uncategorized,
            layout=Layout(self.folders.root, Style(self.layout)),
            staying=self.stay_in_inbox.origins,
            rules=tuple(keys.rule for keys in self.rules),
            paces=self.folders.timing,
            aside=self.folders.aside,
            fixed=tuple(switch for switch in Switch if switch in named),
        )


def default_settings() -> Settings:
    """For work on an export, which has no account."""
    return Config.model_validate({"account": {"host": "localhost", "user": "nobody"}}).settings


SECRET_KEYS = ("password_file", "password_command", "oauth2_command", "oauth2_client_id")


def conflicts(account: dict[str, Any]) -> list[str]:
    """Errors between keys. Checked apart from the schema, so that they are reported with all the others."""
    found = []
    if len(secrets := [key for key in SECRET_KEYS if key in account]) > 1:
        found.append(f"account: {' and '.join(secrets)} are both set; keep one")
    host = str(account.get("host", "localhost"))
    if str(account.get("security", "tls")).strip().lower() == "none" and not _is_loopback(host):
        found.append("account.security: none would send the password unencrypted; use tls or starttls")
    return found


def _is_loopback(host: str) -> bool:
    try:
        if "/" in host or host.count(":") == 1:
            host = urlsplit(host if "//" in host else f"//{host}").hostname or ""
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
