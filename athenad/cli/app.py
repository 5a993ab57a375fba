"""Which function is which command."""

from typing import Annotated

import typer

from athenad import __version__
from athenad.cli import demo, evaluate, init, moves, reports, service, sorting, upkeep
from athenad.cli.options import ConfigFile

# Plain help: the boxed kind cuts long paths short, and shows each switch as if it took a value.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

for command in (
    *(init.init, service.check, service.run, demo.demo),
    *(service.status, reports.explain, moves.history, reports.misfiled, reports.drift, evaluate.evaluate),
    *(moves.undo, service.pause, service.resume, sorting.topics, sorting.reorganize),
    *(upkeep.verify, upkeep.rebuild, upkeep.cleanup),
):
    app.command()(command)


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
