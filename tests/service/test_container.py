"""The image, built and run by buildah in a chroot, on a base that is bootstrapped here. It needs root."""

import json
import os
import signal
import ssl
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.athena import wait_for
from tests.support.machine import PROJECT, bootstrapped, run, write
from tests.support.owner import BILLS
from tests.support.servers import PASSWORD

USER = 10001


@pytest.fixture
def buildah(tmp_path):
    """It keeps its images in the test's own directory."""
    command = ["buildah", "--storage-driver=vfs", f"--root={tmp_path}/images", f"--runroot={tmp_path}/running"]
    yield command
    run(*command, "rm", "--all"), run(*command, "rmi", "--all", "--force")


@pytest.fixture
def image(buildah, pytestconfig, tmp_path):
    """Its base trusts the certificates that this machine trusts, in case packages come through a mirror."""
    base = run(*buildah, "from", "scratch").strip()
    run(*buildah, "add", base, bootstrapped(pytestconfig.cache.mkdir("debian"), "base", "apt"), "/")
    trusted = Path(ssl.get_default_verify_paths().cafile).read_bytes()
    write(tmp_path / "trust", {"/etc/trusted.pem": trusted, "/etc/pip.conf": "[global]\ncert = /etc/trusted.pem\n"})
    run(*buildah, "copy", base, tmp_path / "trust/etc", "/etc")
    run(*buildah, "commit", "--rm", base, "localhost/base")
    flags = ["--isolation=chroot", "--format=docker", "--pull-never", "--build-arg=BASE=localhost/base"]
    run(*buildah, "build", *flags, "--tag=localhost/athenad", PROJECT)
    return json.loads(run(*buildah, "inspect", "--type=image", "localhost/athenad"))["Docker"]["config"]


def innermost(process):
    """buildah starts the command through two processes of its own."""
    children = [
        child for path in Path(f"/proc/{process}/task").glob("*/children") for child in path.read_text().split()
    ]
    return innermost(int(children[0])) if children else process


@pytest.mark.on("dovecot")
def test_the_image_files_a_message_is_healthy_and_stops_cleanly(owner, account, buildah, image, tmp_path):
    owner.fill_usual()
    login = {"host": "127.0.0.1", "port": account.port, "security": "none", "user": account.user}
    write(
        tmp_path,
        {"config/athenad.yaml": yaml.safe_dump({"account": login, "mode": "move"}), "secrets/password": PASSWORD},
    )
    (tmp_path / "state").mkdir(mode=0o700)
    (tmp_path / "secrets/password").chmod(0o600)
    os.chown(tmp_path / "state", USER, USER), os.chown(tmp_path / "secrets/password", USER, USER)
    (volume,) = image["Volumes"]
    mounts = [
        f"-v={tmp_path}/config:/etc/athenad:ro",
        f"-v={tmp_path}/secrets:/run/secrets:ro",
        f"-v={tmp_path}/state:{volume}",
    ]

    def inside(*command):
        container = run(*buildah, "from", "localhost/athenad").strip()
        run(*buildah, "config", f"--volume={volume}-", container)  # or buildah mounts its own over ours
        return [*buildah, "run", "--isolation=chroot", *mounts, container, "--", *command]

    check = inside(*image["Healthcheck"]["Test"][1:])
    assert subprocess.run(check).returncode == 1
    with subprocess.Popen(inside(*image["Entrypoint"], *image["Cmd"]), stdin=subprocess.DEVNULL) as container:
        try:
            wait_for(lambda: owner.cards("status"))
            bill = owner.receive(BILLS)
            wait_for(lambda: owner.where(bill) == [BILLS])
            assert subprocess.run(check).returncode == 0
        finally:
            os.kill(innermost(container.pid), signal.Signals[image["StopSignal"]])
        assert container.wait(10) == 0
    assert (tmp_path / "state/athenad.sqlite3").stat().st_uid == USER
    assert subprocess.run(check).returncode == 1
