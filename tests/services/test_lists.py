"""Word lists, examples and lists of sites, as people save them."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.errors import InputError
from sentinel.input_files.lists import read_table
from sentinel.services.sites.lists import read_sites
from sentinel.services.topics.word_lists import read_words
from sentinel.services.training.example_tables import Labelling
from sentinel.services.training.examples import read_examples
from tests.support.workbooks import save_workbook

ADVERTS = ["Cheap replica watches", "Replica bags factory direct", "高仿手表 厂家直销"]
CHAT = ["The weather is fine today", "I walked the dog"]
LABELLED = dict.fromkeys(ADVERTS, True) | dict.fromkeys(CHAT, False)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="list.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text(text, "utf-8-sig")
        return str(tmp_path / name)

    return save


def words(path, has_header=None):
    return read_words(read_table(path), has_header)


def examples(*paths, topic="fakes", **options):
    return read_examples(paths, Labelling(topic=topic, **options))


def table(header, yes, no, form="{text},{label}"):
    lines = (
        form.format(text=text, label=yes if label else no, n=n)
        for n, (text, label) in enumerate(LABELLED.items())
    )
    return "\n".join([header, *lines]).lstrip()


@pytest.mark.parametrize(
    "text",
    [
        "假货，山寨，fake bag，replica",
        "假货、山寨；fake bag|replica。",
        "假货, 山寨\nfake bag, replica",
        "假货;山寨\nfake bag, replica",
        "English,Chinese\nfake bag,假货\nreplica,山寨",
        "Brands,Other\nEnglish,Chinese\nfake\xa0bag,假货\nreplica,山寨",
        "英文，中文\nfake bag，假货\nreplica，山寨",
        "Brand names:\n假货\n山寨\nfake bag\nreplica",
        "敏感词列表\n假货\n山寨\nfake bag\nreplica",
        "Words that we saw in March\n\n假货\n山寨\nfake bag\nreplica",
        "March\n\nKeyword\n假货\n山寨\nfake bag\nreplica",
        "序号,关键词,备注\n1,假货,常见\n2,山寨,\n3,fake bag,x\n4,replica,",
        "Brand,Keyword,Category\nA,假货,x\nA,山寨,x\nB,fake bag,y\nB,replica,y",
        'Term,Synonyms\nfake bag,"假货, 山寨"\nreplica,',
        "1,假货\n2,山寨\n3,fake bag\n4,replica",
        "1、假货\n2.山寨\n3. fake bag\n4) replica",
        "- 假货\n- 山寨\n- “fake bag”\n- replica",
        "Chinese: 假货、山寨\nEnglish: fake bag, replica",
        '["假货", "山寨", "fake bag", "replica"]',
        '{"term": "假货", "synonyms": ["山寨", "fake bag"]}\n{"term": "replica"}',
    ],
)
def test_terms_are_told_from_what_surrounds_them(saved, text):
    assert words(saved(text)) == dict.fromkeys(["假货", "山寨", "fake bag", "replica"], 1)


@pytest.mark.parametrize(
    "text",
    [
        "# Words\nfull version,2.5\n\n #ad \n",
        "full version\t2,5\r\n#ad\r\n",
        "full version = 2.5\n#ad",
        "My list;\nWeight;Term\n2.5;full version\n;#ad\n",
        'term,weight,note\n"full version", 2.5,common\n#ad,\n',
        "词语,权重\nfull version,2.5\n#ad,1",
        "Term,Risk\nfull version,2.5\n#ad,1",
    ],
)
def test_weights(saved, text):
    assert words(saved(text)) == {"full version": 2.5, "#ad": 1}


@pytest.mark.parametrize(
    "terms", [["loan", "term"], ["brand new", "office 365"], ["[ad]", "12345678", "高仿 手表"]]
)
def test_terms_that_look_like_something_else(saved, terms):
    assert list(words(saved("\n".join(terms)))) == terms


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Street talk\nsnow\nice", "a heading or a term"),
        ("what,how much\nsnow,1\nice,2", "a heading or a term"),
        ("snow,dope\nice,dope\ndice,bets", "column 2 repeats words such as 'dope'"),
        ("snow,English\nice,English\n冰,Chinese", "a heading or a term"),
        ("win 1,000 dollars", "a comma in a number"),
        ("snow,2,common", "a weight must end its line"),
    ],
)
def test_a_doubtful_word_list_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        words(saved(text))


def test_the_person_settles_what_is_a_heading(saved):
    assert list(words(saved("Street talk\nsnow\nice"), True)) == ["snow", "ice"]
    assert list(words(saved("what,how much\nsnow,1\nice,2"), True).values()) == [1, 2]
    assert list(words(saved("March\n\nBrand\nsnow\nice"), True)) == ["snow", "ice"]
    assert list(words(saved("brand\nsnow"), False)) == ["brand", "snow"]


def test_word_lists_in_workbooks(tmp_path):
    path = tmp_path / "a.xlsx"
    assert words(save_workbook(path, bold=True, A=[["行话"], ["snow, ice"]])) == {
        "snow": 1,
        "ice": 1,
    }
    sheets = {"Notes": [["Ask first"]], "En": [["Term", "Weight"], ["snow", 0.5]]}
    assert words(save_workbook(path, **sheets)) == {"snow": 0.5}
    with pytest.raises(InputError, match="has the sheets Notes, En"):
        words(save_workbook(path, **sheets | {"En": [["snow"]]}))


@pytest.mark.parametrize(
    "text",
    [
        table("text,category", "scam", "harmless"),
        table("内容,标签", "１", "0.0"),
        table("短信内容,是否广告", "是", "否"),
        table("Message,is_spam", "TRUE", "FALSE"),
        table("text,outcome", "counterfeits", "Normal"),
        table("text,label", "Fakes", "chat"),
        table("text,label", "spam", "not spam"),
        table("text,label", "违规", "正常"),
        table("text,label,language,id", "1", "0", "{text},{label},en,{n}"),
        table("text,pile,has_link", "scam", "ok", "{text},{label},0"),
        table("v1,v2", "spam", "ham", "{label},{text}"),
        table("Offer;Judged", "yes", "no", "{text};{label}"),
        table("", "y", "n"),
        table("", "spam", "ham", "{label}\t{text}"),
        table("", "1", "0", "{text}，{label}"),
        table("", "spam", "ham", "__label__{label} {text}"),
        table("", "true", "false", '{{"content": "{text}", "scam": {label}}}'),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_labels_under_any_heading_and_in_any_words(saved, text, name):
    assert examples(saved(text, name)) == LABELLED


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        (table("text,label", "A", "B"), "unclear which mark", {"positive": ["a"]}),
        (table("text,pile", "2", "1"), "unclear which mark", {"positive": ["2"]}),
        (table("text,label", "scam", "spam"), "unclear which mark", {"positive": ["scam"]}),
        (table("text,legit", "0", "1"), "unclear which mark", {"positive": ["0"]}),
        (table("", "red", "blue", "{text}\t{label}"), "unclear which mark", {"positive": ["red"]}),
        (table("text,keep", "x", ""), "If blanks are negative", {"positive": ["x"]}),
        (table("text,a,b", "1,0", "0,1"), "which column holds the labels", {"column": "A"}),
    ],
)
def test_doubtful_labels_are_refused_until_an_option_settles_them(saved, text, message, options):
    with pytest.raises(InputError, match=message):
        examples(saved(text))
    assert examples(saved(text), **options) == LABELLED
    assert examples(saved(text), all_positive=True) == dict.fromkeys(LABELLED, True)


@pytest.mark.parametrize(
    ("options", "message"), [({"positive": ["c"]}, "no label 'c'"), ({"column": "c"}, "no column")]
)
def test_a_mistyped_option_is_named(saved, options, message):
    with pytest.raises(InputError, match=message):
        examples(saved(table("text,label", "a", "b")), **options)


def test_examples_one_to_a_line(saved):
    lines = ['[AD] "Cheap" watches, message me', "Call, text, or write", *ADVERTS, '"Open quote']
    assert examples(saved("\n".join(lines[:-1]), "a.txt")) == dict.fromkeys(lines[:-1], True)
    assert examples(saved("\n".join(lines[2:]), "a.txt")) == dict.fromkeys(lines[2:], True)


def test_a_table_without_labels_is_positive(saved):
    text = table("text,author,url", "ann", "bob", "{text},{label},https://a.example/{n}")
    assert examples(saved(text)) == dict.fromkeys(LABELLED, True)


def test_files_sheets_and_folders_are_labelled_by_their_names(saved, tmp_path):
    files = saved("\n".join(ADVERTS), "scam.txt"), saved("\n".join(CHAT), "not-scam.txt")
    assert examples(*files) == LABELLED
    sheets = {"广告": [[text] for text in ADVERTS], "正常": [[text] for text in CHAT]}
    assert examples(save_workbook(tmp_path / "a.xlsx", **sheets)) == LABELLED
    for number, (text, label) in enumerate(LABELLED.items()):
        saved(text, f"mail/{'spam' if label else 'ham'}/{number}.txt")
    assert examples(str(tmp_path / "mail")) == LABELLED


@pytest.mark.parametrize(
    "text",
    [
        "a.example\nwww.b.example/bbs/",
        "Forums to watch\n\nhxxps://a[.]example\nwww.b.example/bbs/  # the big one",
        "Forums to watch\n\nname,url\nAlpha,https://a.example/\nBeta,www.b.example/bbs/",
        "Source,https://c.example/\n\nForum,Address\nAlpha,a.example\nBeta,www.b.example/bbs/",
        "名称\t网址\n甲\ta.example\n乙\twww.b.example/bbs/",
        "Websites\na.example, www.b.example/bbs/",
        "Alpha,https://a.example/\nB.example,https://www.b.example/bbs/",
        "https://a.example/,Alpha\nhttps://www.b.example/bbs/,Beta",
        '["a.example", "www.b.example/bbs/"]',
    ],
)
def test_lists_of_sites(saved, text):
    urls = [site.url for site in read_sites(saved(text))]
    assert urls == ["https://a.example/", "https://www.b.example/bbs/"]


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("http://a.example/?topic=1,2;all", None),
        ("http://a.example/index.php/board,2.0.html", None),
        ("127.0.0.1:8000/f", "http://127.0.0.1:8000/f"),
        ("a.example:443", "https://a.example:443/"),
    ],
)
def test_addresses_keep_their_separators_and_get_a_scheme(saved, written, url):
    for header in ("", "URL\n"):
        assert [site.url for site in read_sites(saved(header + written))] == [url or written]


def test_a_sites_options(saved, tmp_path):
    text = "网址,类型,主题,Time zone,cookies,Owner\na.example,网站,drugs、fraud,UTC,c.txt,Ann"
    notes = []
    [site] = read_sites(saved(text), notes.append)
    cookies = str(tmp_path / "c.txt")
    assert site.kind == "site" and notes[0].startswith("Ignored columns: Owner.")
    assert site.arguments == {"topics": "drugs,fraud", "timezone": "UTC", "cookies": cookies}
    [site] = read_sites(saved("https://a.example/,site,drugs"), notes.append)
    assert site.kind == "site" and "'drugs'. Options need a header" in notes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("htps://a.example\nb.example", "line 1: 'htps://a.example' is not a web address"),
        ("url,kind\na.example,blog", "line 2: the kind is 'blog'"),
        ("name,url\nAlpha,\nBeta,b.example", "line 2: '' is not a web address"),
        ("Forums to watch", "holds no web address"),
    ],
)
def test_a_bad_list_of_sites_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_sites(saved(text))


PIECES = [*',;\t\n\n"，:[]{} 10', "text", "label", "term", "weight", "url", "a.example", "spam"]


@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["a.csv", "a.txt"]))
@pytest.mark.parametrize("read", [words, examples, read_sites])
def test_any_list_is_read_or_refused(tmp_path_factory, read, pieces, name):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text("".join(pieces), "utf-8-sig")
    with suppress(InputError):
        assert "" not in read(str(path))
