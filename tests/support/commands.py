"""Sentinel's commands within the test's own process, which is quicker."""

import json

from click.testing import CliRunner

from sentinel.cli import main


def invoke(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(*arguments, **options):
    return [json.loads(line) for line in invoke(*arguments, **options).stdout_bytes.splitlines()]
