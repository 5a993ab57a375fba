"""Which function is which command."""

from typing import Annotated

import typer

from athenad import __version__
from athenad.cli import demo, evaluate, init, moves, reports, service, sorting, upkeep
from athenad.cli.options import ConfigFile

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for panel, commands in {
    "Set up and run": (init.init, service.check, service.run, demo.demo),
    "Look": (service.status, reports.explain, moves.history, reports.misfiled, reports.drift, evaluate.evaluate),
    "Act": (moves.undo, service.pause, service.resume, sorting.topics, sorting.reorganize),
    "Maintain": (upkeep.verify, upkeep.rebuild, upkeep.cleanup),
}.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"athenad {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    config: ConfigFile = None,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Keeps a mailbox organised over IMAP, from any mail client."""
    context.default_map = {str(context.invoked_subcommand): {"config": config}}
