"""On a terminal, work that may take a while shows that it goes on."""

import os
import pty
import subprocess
from contextlib import suppress

import pytest

from tests.support.forums import PRESETS, Forum
from tests.support.processes import program


def on_terminal(*arguments, cwd):
    """What a command shows on a terminal, and what it sends down a pipe."""
    screen, terminal = pty.openpty()
    with (cwd / "piped").open("w+") as piped:
        process = subprocess.Popen(
            [program("sentinel"), *arguments],
            stdout=piped,
            stderr=terminal,
            cwd=cwd,
            env=os.environ | {"TERM": "xterm"},
        )
        os.close(terminal)
        shown = b""
        # Linux reports the end of a terminal as an error.
        with os.fdopen(screen, "rb", buffering=0) as file, suppress(OSError):
            while chunk := file.read(4096):
                shown += chunk
        assert process.wait() == 0, shown
    return shown.decode(), (cwd / "piped").read_text()


@pytest.mark.parametrize(
    ("command", "progress"),
    [
        ("import dump.csv", "3/?"),
        ("score dump.csv", "3/?"),
        ("compare dump.csv dump.csv", "Comparing"),
        ("inspect {url} -s DOWNLOAD_DELAY=0 -s AUTOTHROTTLE_ENABLED=0", "Reading about"),
    ],
)
def test_progress_is_shown_and_stays_out_of_the_output(command, progress, serve, tmp_path):
    (tmp_path / "dump.csv").write_text("text\nA red kayak\nTwo paddles\nA dry bag\n")
    url = serve(Forum(PRESETS["explicit"], threads=12)).url()
    shown, piped = on_terminal(*command.format(url=url).split(), cwd=tmp_path)
    assert progress in shown
    assert {line[0] for line in piped.splitlines()} == {"{"}
