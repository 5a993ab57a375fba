"""Debian 12 in a virtual machine without a network, so that no systemd is started on the host. It needs root."""

import base64
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.athena import wait_for

PROJECT = Path(__file__).parents[2]
PACKAGES = "systemd,systemd-sysv,udev,dbus-user-session,libpam-systemd,python3-venv,dovecot-imapd"
KERNEL = "linux-image-cloud-amd64,tiny-initramfs"
PATIENCE_SECONDS = 900  # the processor is emulated

SHELL_ON_THE_SECOND_PORT = """
[Unit]
After=dovecot.service
[Service]
ExecStart=/bin/sh -c 'exec <>/dev/ttyS1 >&0 2>&0; stty raw -echo; echo "=== 0"; exec env PS1= sh'
[Install]
WantedBy=multi-user.target
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def bootstrapped(cache, name, packages):
    """A tar file of Debian 12, which is made only once."""
    if not (archive := cache / f"{name}.tar").exists():
        run("mmdebstrap", "--quiet", "--variant=apt", f"--include={packages}", "bookworm", cache / "unfinished.tar")
        (cache / "unfinished.tar").rename(archive)
    return archive


def write(root, files):
    for name, content in files.items():
        path = root / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


@contextmanager
def booted(directory, cache, files):
    """With these files, and with athenad installed from its wheel in /opt/athenad."""
    root = directory / "root"
    root.mkdir()
    run("tar", "xpf", bootstrapped(cache, "machine", f"{PACKAGES},{KERNEL}"), "-C", root)
    write(root, files | {"/etc/systemd/system/shell.service": SHELL_ON_THE_SECOND_PORT})
    run(sys.executable, "-m", "pip", "wheel", "-q", "-w", root / "wheels", PROJECT)
    installing = """
        python3 -m venv /opt/athenad
        /opt/athenad/bin/pip install -q /wheels/*.whl
        ln -s /opt/athenad/bin/athenad /usr/local/bin/
        systemctl enable shell
        mktirfs -o /initrd -m no -M no --include-modules=virtio_pci,virtio_blk "$(ls /lib/modules)"
    """
    run("chroot", root, "sh", "-ec", installing, env={"PATH": "/usr/sbin:/usr/bin"})
    shutil.copy(next(root.glob("boot/vmlinuz-*")), directory / "kernel")
    shutil.copy(root / "initrd", directory)
    run("mke2fs", "-q", "-t", "ext4", "-d", root, directory / "disk", "3G")
    shutil.rmtree(root)
    command = "qemu-system-x86_64 -accel tcg -smp 2 -m 2G -nic none -display none -kernel kernel -initrd initrd"
    command += " -cpu Nehalem"  # with QEMU 7.2's newest processor, numpy computes wrongly
    command += " -drive file=disk,format=raw,if=virtio -serial file:console -serial unix:shell,server=on -append"
    with subprocess.Popen([*command.split(), "root=/dev/vda rw console=ttyS0"], cwd=directory) as qemu:
        try:
            with socket.socket(socket.AF_UNIX) as port:
                wait_for(lambda: port.connect_ex(str(directory / "shell")) == 0)
                yield Machine(port)
        finally:
            qemu.kill()
            (directory / "disk").unlink()


class Machine:
    def __init__(self, port):
        port.settimeout(PATIENCE_SECONDS)
        self._port, self._lines = port, port.makefile(encoding="utf-8", errors="replace")
        self._answer()

    def attempt(self, script):
        """As root. Returns the status, and all that it printed."""
        encoded = base64.b64encode(script.encode()).decode()
        running = f'bash -ec "$(echo {encoded} | base64 -d)" </dev/null >/run/said 2>&1'
        self._port.sendall(f'{running}; status=$?; cat /run/said; echo "=== $status"\n'.encode())
        status, said = self._answer()
        print(f"$ {script}\n{said}\n[{status}]")
        return status, said

    def run(self, script):
        status, said = self.attempt(script)
        assert status == 0, said + self.attempt("journalctl -n 40")[1]
        return said

    def fails(self, script):
        status, said = self.attempt(script)
        assert status != 0, said
        return said

    def until(self, script):
        self.run(f"for _ in $(seq 150); do if ({script}) >/dev/null 2>&1; then exit; fi; sleep 2; done; {script}")

    def reboot(self):
        self._port.sendall(b"systemctl reboot\n")
        self._answer()

    def _answer(self):
        said = ""
        while "=== " not in (line := self._lines.readline()):
            assert line, "the machine has stopped"
            said += line
        last, _, status = line.rpartition("=== ")
        return int(status), (said + last).strip()
