"""The demo, as a newcomer runs it."""

import subprocess

from tests.support.athena import COMMAND


def test_the_demo_files_reports_and_discovers(tmp_path):
    said = subprocess.run([*COMMAND, "demo"], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    for expected in (
        "→ Finance/Bills",
        "→ Uncategorized",
        "Mail that looks misfiled",
        "Athena/Topics/",
        "Athena/Filed",
    ):
        assert expected in said
