"""init."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from athenad.cli import init_account
from athenad.cli.access import connected
from athenad.cli.check import print_doubts
from athenad.cli.login import sign_in
from athenad.cli.options import ConfigFile, DeviceCode
from athenad.cli.output import print_sections
from athenad.cli.units import offer_user_unit
from athenad.config import providers, sample
from athenad.config.load import default_path, validate
from athenad.config.schema import SECRET_KEYS, Config
from athenad.domain.errors import AthenaError
from athenad.engine import state
from athenad.imap.server import Server
from athenad.workflows import status

Text = str | None

TRIES = 3
NOTHING_WRITTEN = "Nothing was written; init takes each key as a flag, such as --ca-file or --state-dir."
TOWARD_TIDY = (
    "For now athenad only suggests. Once you trust it, star “Tidy mode” in {settings}: offers and newsletters then "
    "file themselves, and what may need you stays in your inbox until you have read it. That card says what it would "
    "have done last week."
)


def init(
    address: Annotated[Text, typer.Argument(help="Your mail address.")] = None,
    config_file: ConfigFile = None,
    host: Annotated[Text, typer.Option(help="The IMAP server, if not the provider's usual one.")] = None,
    port: Annotated[int | None, typer.Option(help="Its port.")] = None,
    security: Annotated[Text, typer.Option(help="tls, starttls or none.")] = None,
    user: Annotated[Text, typer.Option(help="The name to log in with, if not the address.")] = None,
    password_file: Annotated[Path | None, typer.Option(help="A file that holds the password.")] = None,
    password_command: Annotated[Text, typer.Option(help="A command that prints the password.")] = None,
    oauth2_command: Annotated[Text, typer.Option(help="A command that prints an access token.")] = None,
    oauth2_client_id: Annotated[Text, typer.Option(help="Your application's id, to sign in with a browser.")] = None,
    oauth2_client_secret: Annotated[Text, typer.Option(help="Its secret, for Google.")] = None,
    oauth2_provider: Annotated[Text, typer.Option(help="google or microsoft, if the host does not tell.")] = None,
    oauth2_tenant: Annotated[Text, typer.Option(help="Your Microsoft tenant, if not common.")] = None,
    oauth2_server: Annotated[Text, typer.Option(help="Where to sign in, if not at the provider.")] = None,
    device_code: DeviceCode = False,
    ca_file: Annotated[Path | None, typer.Option(help="A certificate to trust.")] = None,
    state_dir: Annotated[Path | None, typer.Option(help="Where to keep the store.")] = None,
    mode: Annotated[Text, typer.Option(help="tag, tidy or move, which no card can then change.")] = None,
    layout: Annotated[Text, typer.Option(help="compact or tree.")] = None,
    install: Annotated[bool, typer.Option("--install", help="Write the systemd user unit, not just print it.")] = False,
    no_input: Annotated[
        bool, typer.Option("--no-input", help="Ask nothing. A password is read from standard input.")
    ] = False,
) -> None:
    """Set up an account. This tests the login, writes the configuration and learns the mail, changing none."""
    path = (config_file or default_path()).expanduser().absolute()
    if path.exists():
        raise AthenaError(f"{path} already exists. Edit it, or name a new file with -c.")
    asking = not no_input and sys.stdin.isatty()
    if not (address := address or user or (typer.prompt("Your mail address") if asking else None)):
        raise AthenaError("Give your mail address: athenad init me@example.org")
    if host is None and "@" not in address:
        raise AthenaError(f"{address!r} is not a mail address. Give one, or name the server with --host.")
    given = {
        "user": user or address,
        "port": port,
        "security": security,
        "ca_file": ca_file,
        "password_file": password_file,
        "password_command": password_command,
        "oauth2_command": oauth2_command,
        "oauth2_client_id": oauth2_client_id,
        "oauth2_client_secret": oauth2_client_secret,
        "oauth2_provider": oauth2_provider,
        "oauth2_tenant": oauth2_tenant,
        "oauth2_server": oauth2_server,
    }
    domain = providers.domain_of(address)
    provider = _first_server(host, domain, asking=asking)
    for tries_left in reversed(range(TRIES if asking else 1)):
        account = init_account.account_keys(provider, _plain(given), asking=asking)
        keys = _plain({"account": account, "mode": mode, "layout": layout, "state_dir": state_dir or _own_state(path)})
        try:
            config = _log_in(keys, path, asking=asking, device_code=device_code)
            break
        except AthenaError as error:
            hint = None if asking or host else init_account.hint_from_dns(domain)
            error.args = ("\n".join(filter(None, (f"{error} {NOTHING_WRITTEN}", hint))),)
            if not tries_left or not typer.confirm(f"{error}\nTry again?", default=True):
                raise
        if not host:
            provider = init_account.confirm_server(provider)
    path.write_text(sample.render(keys), "utf-8")
    print(f"The login works. Wrote {path}.")
    knows_enough = _learn_and_report(config)
    if asking and not install:
        install = typer.confirm("\nInstall a systemd user unit for it?", default=True)
    offer_user_unit(path, install=install)
    print(f"Then open {config.settings.layout.actions} in your mail client.")
    if not knows_enough:
        print(f"\n{status.TOO_LITTLE}")
    elif mode is None:
        print(f"\n{TOWARD_TIDY.format(settings=config.settings.layout.settings)}")


def _first_server(host: Text, domain: str, *, asking: bool) -> providers.Provider:
    usual = init_account.usual_server(domain)
    if host:
        return usual if host == usual.host else providers.for_host(host)
    return init_account.ask_for_server(domain) if asking else usual


def _own_state(config_file: Path) -> Path | None:
    """A second account must not share the first one's store."""
    if config_file == default_path():
        return None
    return Config.model_construct().state.with_name(f"athenad-{config_file.stem}")


def _learn_and_report(config: Config) -> bool:
    """Returns whether there was enough to learn from."""
    with state.owned(config) as store, connected(config, store) as cycle:
        cycle.read_everything()
        cycle.learner.save()
        facts = status.facts(cycle.view())
        roles = {folder.path: folder.role for folder in store.folders.all()}
    print_sections([status.present_state(facts), status.accuracy(facts)])
    print_doubts(roles, config)
    return cycle.learner.model.knows_enough


def _plain(keys: dict[str, Any]) -> dict[str, Any]:
    """As the file will hold them: without those that were not given, and with paths as absolute text."""
    return {
        key: str(v.expanduser().absolute()) if isinstance(v, Path) else v for key, v in keys.items() if v is not None
    }


def _log_in(keys: dict[str, Any], path: Path, *, asking: bool, device_code: bool) -> Config:
    """A typed password is kept in a file that only its owner can read, and only if it works."""
    account, secret = keys["account"], path.with_suffix(".password")
    typed = account.keys().isdisjoint(SECRET_KEYS)
    if typed and secret.exists():
        raise AthenaError(f"{secret} already exists. Use it with --password-file, or remove it.")
    if typed:
        account["password_file"] = str(secret)
    config = validate(keys, path)
    with state.shared(config, may_be_new=True):  # refuses another account's store before anything is written
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if config.account.oauth2_client:
        sign_in(config.account, with_a_code=device_code)
        return config
    try:
        if typed:
            password = typer.prompt("Password", hide_input=True) if asking else sys.stdin.readline().rstrip("\r\n")
            if not password:
                raise AthenaError("No password was given. Pipe it in, or use --password-file or --password-command.")
            secret.touch(mode=0o600)
            secret.write_text(password + "\n", "utf-8")
        with closing(Server(config.account)):
            return config
    except BaseException:
        if typed:
            secret.unlink(missing_ok=True)
        raise
