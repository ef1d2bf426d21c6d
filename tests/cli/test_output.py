import pytest

from sentinel.cli.output import print_table

ROW = {
    "site": "example.org/talk",
    "health": "outage",
    "last_success": "2026-01-31T08:00",
    "finding": "f-3a9c01d27e",
    "detail": "The server does not answer, and was last tried a minute ago",
}


def test_short_values_stay_whole_at_any_width(capsys, monkeypatch):
    for width in range(40, 130):
        monkeypatch.setenv("COLUMNS", str(width))
        print_table([ROW], list(ROW))
        words = capsys.readouterr().out.split()
        assert {*ROW, *" ".join(ROW.values()).split()} <= set(words), width


@pytest.mark.parametrize(("width", "together"), [(60, False), (80, True)])
def test_rows_become_blocks_only_where_columns_do_not_fit(width, together, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    print_table([ROW], list(ROW))
    lines = capsys.readouterr().out.splitlines()
    assert any("outage" in line and ROW["finding"] in line for line in lines) == together
