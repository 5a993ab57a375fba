"""The settings that `athenad init` proposes for an address."""

from typing import NamedTuple

from athenad.oauth.client import Issuer


class Provider(NamedTuple):
    host: str
    port: int = 993
    security: str = "tls"
    advice: str = ""
    issuer: Issuer | None = None  # of tokens, for `athenad login`
    takes_passwords: bool = True


class _Known(NamedTuple):
    """Names are written out in full. A pattern such as yahoo.* would also match a stranger's domain."""

    provider: Provider
    domains: str
    exchangers: str = ""  # the domains of its MX hosts, if it hosts other people's domains


def _regional(brand: str, endings: str) -> str:
    return "".join(f" {brand}.{ending} " for ending in endings.split())


_APP_PASSWORD = "Use an app password, made in your account's security settings, not your usual password."
_TURN_ON = "First turn IMAP on in the webmail's settings."
_AUTHORISATION_CODE = f"{_TURN_ON} Use the authorisation code that it gives, not your usual password."
_THIS_MACHINE = "127.0.0.1"
_KNOWN = (
    _Known(
        Provider("imap.gmail.com", advice=_APP_PASSWORD, issuer=Issuer.GOOGLE),
        "gmail.com googlemail.com",
        exchangers="google.com googlemail.com",
    ),
    _Known(
        Provider(
            "outlook.office365.com",
            advice="Microsoft takes no passwords. Give a client id (--oauth2-client-id): see docs/guides/login.md.",
            issuer=Issuer.MICROSOFT,
            takes_passwords=False,
        ),
        "msn.com windowslive.com"
        + _regional("outlook", "com at be cl cz de dk es fr hu ie in it jp kr lv my ph pt sa sg sk")
        + _regional("outlook", "co.id co.il co.th com.ar com.au com.br com.gr com.tr com.vn")
        + _regional("hotmail", "com be ca cl cz de dk es fi fr gr hu it lt lv my nl no ph rs se sg sk")
        + _regional("hotmail", "co.id co.il co.in co.jp co.kr co.th co.uk co.za")
        + _regional("hotmail", "com.ar com.au com.br com.hk com.tr com.tw com.vn")
        + _regional("live", "com at be ca cl cn de dk fi fr hk ie in it jp nl no ru se")
        + _regional("live", "co.jp co.kr co.uk co.za com.ar com.au com.mx com.my com.ph com.pt com.sg"),
        exchangers="protection.outlook.com mx.microsoft",
    ),
    _Known(Provider("imap.mail.me.com", advice=_APP_PASSWORD), "icloud.com me.com mac.com", "mail.icloud.com"),
    _Known(
        Provider("imap.mail.yahoo.com", advice=_APP_PASSWORD),
        "ymail.com rocketmail.com myyahoo.com cox.net"
        + _regional("yahoo", "com ca de dk es fr gr ie in it no pl ro se co.id co.in co.nz co.uk")
        + _regional("yahoo", "com.ar com.au com.br com.hk com.mx com.ph com.sg com.tw com.vn"),
        exchangers="am0.yahoodns.net",
    ),
    _Known(Provider("imap.mail.yahoo.co.jp", advice=_TURN_ON), "yahoo.co.jp ymail.ne.jp"),
    _Known(
        Provider("imap.aol.com", advice=_APP_PASSWORD),
        "aim.com netscape.net netscape.com compuserve.com cs.com wmconnect.com verizon.net"
        + _regional("aol", "com de es fr it se co.nz co.uk com.ar com.au com.br com.mx"),
        exchangers="gm0.yahoodns.net",
    ),
    _Known(Provider("imap.fastmail.com", advice=_APP_PASSWORD), "fastmail.com fastmail.fm", "messagingengine.com"),
    _Known(
        Provider(
            _THIS_MACHINE,
            port=1143,
            security="starttls",
            advice="Proton Bridge must run. Use its password, and give its certificate with --ca-file.",
        ),
        "proton.me protonmail.com protonmail.ch pm.me",
        exchangers="protonmail.ch",
    ),
    _Known(Provider("imap.gmx.net", advice=_TURN_ON), _regional("gmx", "net de at ch eu biz org info"), "gmx.net"),
    _Known(Provider("imap.gmx.com", advice=_TURN_ON), _regional("gmx", "com us ca es fr ie it li pt se co.uk com.br")),
    _Known(Provider("imap.web.de", advice=_TURN_ON), "web.de", exchangers="web.de"),
    _Known(
        Provider("secureimap.t-online.de", advice="Use the password for mail programs, not that of your login."),
        "t-online.de magenta.de",
    ),
    *(
        _Known(Provider(f"imap.{domain}", advice=_AUTHORISATION_CODE), domain)
        for domain in ("163.com", "126.com", "yeah.net", "qq.com")
    ),
)


def domain_of(address: str) -> str:
    return address.rpartition("@")[2].strip().lower().removesuffix(".")


def is_within(host: str, domain: str) -> bool:
    return f".{host}".endswith(f".{domain}")


def is_known(host: str) -> bool:
    return any(known.provider.host == host for known in _KNOWN)


def for_domain(domain: str) -> Provider | None:
    return next((known.provider for known in _KNOWN if domain in known.domains.split()), None)


def for_exchanger(host: str) -> Provider | None:
    """Whose mailboxes are behind this MX host."""
    for known in _KNOWN:
        if any(is_within(host, domain) for domain in known.exchangers.split()):
            return known.provider
    return None


def for_host(host: str) -> Provider:
    if host == _THIS_MACHINE:  # which may be any server
        return Provider(host)
    return next((known.provider for known in _KNOWN if known.provider.host == host.lower()), Provider(host))
