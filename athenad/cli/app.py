"""Which function is which command."""

import signal
from importlib import import_module
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup

from athenad import __version__
from athenad.cli.options import ConfigFile


class _Listed(NamedTuple):
    module: str  # in this package; it has a function of the command's name
    summary: str


# In the order of the help.
COMMANDS = {
    "init": _Listed("init", "Set up an account."),
    "login": _Listed("login", "Sign in at Google or Microsoft."),
    "check": _Listed("check", "Check the configuration and the login."),
    "run": _Listed("run", "Run the daemon."),
    "unit": _Listed("units", "Print a systemd unit."),
    "demo": _Listed("demo", "Watch athenad work on a generated mailbox."),
    "status": _Listed("control", "Show what athenad has done, and what needs attention."),
    "explain": _Listed("explain", "Show where a message belongs, and why."),
    "rules": _Listed("rules", "List your rules and holds, or withdraw one."),
    "tags": _Listed("tags", "Print what a mail client needs to show the tags."),
    "history": _Listed("moves", "List the moves that athenad made."),
    "misfiled": _Listed("reports", "List mail that looks misfiled."),
    "drift": _Listed("reports", "List folders whose subject has changed."),
    "evaluate": _Listed("evaluate", "Measure how well it would have filed your mail."),
    "undo": _Listed("moves", "Move mail back."),
    "pause": _Listed("control", "Stop tagging and moving new mail."),
    "resume": _Listed("control", "Start filing again."),
    "file-sure": _Listed("file_sure", "File the waiting mail that athenad is sure of."),
    "propose": _Listed("sorting", "Propose folders for one big inbox or archive."),
    "topics": _Listed("sorting", "Find topics in a folder, and file mail in them."),
    "reorganize": _Listed("sorting", "Sort a folder into others, from a few examples."),
    "backup": _Listed("backups", "Save the store in a file."),
    "restore": _Listed("backups", "Put a backup in the store's place."),
    "verify": _Listed("upkeep", "Check the store and the saved model."),
    "rebuild": _Listed("upkeep", "Repair the store, and learn it afresh."),
    "cleanup": _Listed("upkeep", "Remove athenad's cards, folders and keywords."),
}


class _Commands(TyperGroup):
    """Imports only the command that is run, since most load numpy and scipy. The help lists stand-ins."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, listed in COMMANDS.items():
            self.add_command(TyperCommand(name, short_help=listed.summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, stand_in, rest = super().resolve_command(ctx, args)
        if name is None:
            return name, stand_in, rest
        alone = typer.Typer(add_completion=False, rich_markup_mode=None)
        alone.command(name)(getattr(import_module(f"athenad.cli.{COMMANDS[name].module}"), name.replace("-", "_")))
        return name, typer.main.get_command(alone), rest


# Plain help: the boxed kind cuts long paths short, and shows each switch as if it took a value.
app = typer.Typer(cls=_Commands, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"athenad {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    config_file: ConfigFile = None,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Keeps a mailbox organised over IMAP, from any mail client."""
    if context.invoked_subcommand != "run":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])  # see `main`
    # -c may come before the command as well as after it.
    context.default_map = {str(context.invoked_subcommand): {"config_file": config_file}}
