"""unit, and the user unit that init offers."""

import os
import re
import shlex
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from athenad.config.load import default_path

USER_UNIT, SYSTEM_UNIT = "athenad.service", "athenad@.service"
LOGINCTL_SECONDS = 10

_NOT_IN_A_UNITS_NAME = re.compile(r"[^\w.-]", re.ASCII)


def unit(
    system: Annotated[bool, typer.Option("--system", help=f"Print {SYSTEM_UNIT}, not the user unit.")] = False,
) -> None:
    """Print the systemd unit for one user, or for the system."""
    print(_text_of(SYSTEM_UNIT if system else USER_UNIT), end="")


def offer_user_unit(config_file: Path, *, install: bool) -> None:
    text = _text_of(USER_UNIT)
    name = "athenad" if config_file == default_path() else f"athenad-{_NOT_IN_A_UNITS_NAME.sub('-', config_file.stem)}"
    path = default_path().parent.parent / f"systemd/user/{name}.service"
    for arguments in ("run", "status --reloaded"):
        command = shlex.join([sys.executable, "-m", "athenad", *arguments.split(), "-c", str(config_file)])
        text = text.replace(f"/usr/bin/env athenad {arguments}", command.replace("%", "%%").replace("$", "$$"))
    if install:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    print(f"\nWrote {path}." if install else f"\nTo run it under systemd, save this as {path}:\n\n{text}")
    print(f"Start it with:  systemctl --user daemon-reload && systemctl --user enable --now {name}")
    if not _lingers():
        print("It would stop when you log out, and not start at boot. To keep it running:  loginctl enable-linger")
    print(f"Or start it by hand:  athenad run -c {shlex.quote(str(config_file))}")


def _text_of(name: str) -> str:
    return files("athenad.config").joinpath(name).read_text("utf-8")


def _lingers() -> bool:
    """Whether systemd runs this user's units without a login."""
    command = ["loginctl", "show-user", str(os.getuid()), "--property=Linger"]
    try:
        return "yes" in subprocess.run(command, capture_output=True, text=True, timeout=LOGINCTL_SECONDS).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
