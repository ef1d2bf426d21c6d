import gzip

import pytest

from sentinel.errors import InputError
from sentinel.services.search import dictionaries, index_posts
from sentinel.services.search.dictionaries import (
    INSTALL_HINT,
    install_edict,
    open_dictionary,
    sources,
)
from sentinel.services.search.searcher import Searcher
from tests.support.findings import make_post
from tests.support.needs import needs
from tests.support.server import Reply

EDICT = """\
売る [うる] /(v5r,vt) to sell/(P)/
時計 [とけい] /(n) watch/clock/(P)/
偽物 [にせもの] /(n) fake/counterfeit/(P)/
""".encode("euc_jp")
DEBIAN_EDICT = dictionaries.DEBIAN_EDICT


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A machine with no Japanese dictionary."""
    monkeypatch.setattr(dictionaries, "data_folder", lambda: tmp_path)
    monkeypatch.setattr(dictionaries, "DEBIAN_EDICT", tmp_path / "absent")
    return tmp_path / "dictionaries"


def test_japanese_is_translated_once_it_is_installed(store, serve):
    posts = [
        make_post(0, "偽物の時計を売ります", language="ja", title="時計"),
        make_post(1, "Selling fake watches", language="en"),
    ]
    store.put(posts)
    index_posts(store, posts)
    before = Searcher(store).search("sell fake watches")
    assert (len(before.hits), before.notes) == (1, [INSTALL_HINT])

    server = serve({"/edict2.gz": Reply(gzip.compress(EDICT))})
    assert install_edict(server.url("/edict2.gz")).path.read_bytes() == EDICT

    after = Searcher(store).search("sell fake watches")
    assert ([hit.gloss for hit in after.hits if hit.gloss], after.notes) == (["watch"], [])
    assert [t.senses for t in after.translations] == [["売る"], ["偽物"], ["時計"]]
    assert len(Searcher(store).search("時計を売りたい").hits) == 2
    assert len(Searcher(store).search("時計", reader="ja").hits) == 2


@pytest.mark.parametrize(
    ("target", "message"),
    [("/missing", "404"), ("/page", "not an EDICT file"), ("/cut", "ended"), ("/bomb", "larger")],
)
def test_a_bad_download_keeps_the_installed_file(serve, tmp_path, monkeypatch, target, message):
    (tmp_path / "edict").write_bytes(EDICT)
    install_edict(str(tmp_path / "edict"))
    monkeypatch.setattr(dictionaries, "SIZE_LIMIT", 1000)
    answers = {
        "/page": "<html>Please log in</html>",
        "/cut": Reply(gzip.compress(EDICT)[:-12]),
        "/bomb": Reply(gzip.compress(EDICT * 100)),
    }
    with pytest.raises(InputError, match=message):
        install_edict(serve(answers).url(target))
    assert sources()["ja"].path.read_bytes() == EDICT


def test_a_damaged_cache_is_compiled_again_and_an_old_one_removed(tmp_path, folder):
    for content in (EDICT, EDICT * 2):
        (tmp_path / "edict").write_bytes(content)
        install_edict(str(tmp_path / "edict"))
    [compiled] = folder.glob("ja-*")
    dictionaries._open.cache_clear()
    compiled.write_bytes(b"damaged" * 1000)
    assert open_dictionary("ja")("watch")[0].word == "時計"
    assert compiled.read_bytes().startswith(b"SQLite")


def test_a_folder_that_cannot_be_written_only_costs_time(tmp_path, folder, monkeypatch):
    folder.write_text("A file is in the way")
    (tmp_path / "edict").write_bytes(EDICT)
    monkeypatch.setattr(dictionaries, "DEBIAN_EDICT", tmp_path / "edict")
    assert open_dictionary("ja")("fake")[0].word == "偽物"


def test_debians_package_is_understood(tmp_path):
    needs(DEBIAN_EDICT.exists(), "Debian's edict package")
    # Compiling all of it takes several seconds.
    (tmp_path / "part").write_bytes(b"".join(DEBIAN_EDICT.read_bytes().splitlines(True)[::40]))
    assert install_edict(str(tmp_path / "part")).path
    assert any(map(open_dictionary("ja"), ["price", "water", "money"]))
