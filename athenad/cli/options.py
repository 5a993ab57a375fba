"""The options that the commands have in common."""

from pathlib import Path
from typing import Annotated

import typer

from athenad.config.load import default_path, load
from athenad.config.schema import Config

ConfigFile = Annotated[
    Path | None,
    typer.Option(
        "--config",
        "-c",
        envvar="ATHENAD_CONFIG",
        metavar="FILE",
        help="The configuration. By default ~/.config/athenad/athenad.yaml.",
    ),
]
DeviceCode = Annotated[
    bool, typer.Option("--device-code", help="At Microsoft, sign in by typing a code. New organisations block that.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def configured(path: Path | None) -> Config:
    return load(path or default_path())
