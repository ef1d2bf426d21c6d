"""The decoder's real process, on sound and on harmful files."""

import signal
import threading
from hashlib import sha256
from io import BytesIO
from itertools import combinations

import psutil
import pytest
from PIL import Image

from sentinel.analysis.pictures import picture_bands, same_picture
from sentinel.services.media import limits
from sentinel.services.media.decoder import Decoder
from sentinel.services.media.hashing import picture_hash
from tests.support.picture_forum import chatter
from tests.support.pictures import STYLES, pdf, picture, saved, scene, zipped
from tests.support.processes import wait_until

WORDS = "Kettles for sale"


@pytest.fixture(scope="module")
def decoder():
    with Decoder() as started:
        yield started


def opened(body):
    return Image.open(BytesIO(body))


@pytest.mark.parametrize(
    "text",
    ["Telegram: @otter_77", "出售旧自行车，加微信 otter_77", "自転車を譲ります LINE otter_77"],
)
def test_text_and_codes_are_read_from_a_tilted_noisy_picture(decoder, text):
    body = picture(text, STYLES[2], "https://shop.example/7")
    reading = decoder.read(body)
    assert reading.text.replace(" ", "") == text.replace(" ", "")
    assert (reading.codes, reading.problem) == (["https://shop.example/7"], None)
    assert reading.sha256 == sha256(body).hexdigest()


def upside_down(image):
    return saved(image.rotate(180))


def white_on_nothing(image):
    white = Image.new("RGBA", image.size, "white")
    white.putalpha(image.convert("L").point(lambda level: 255 - level))
    return saved(white)


def in_a_last_frame(image):
    return saved(Image.new("RGB", image.size), format="GIF", append_images=[image])


def far_down(image):
    tall = Image.new("RGB", (image.width, 2600), "white")
    tall.paste(image, (0, 2300))
    return saved(tall)


def scanned(image):
    return saved(image, format="PDF", quality=90)


def in_a_document(image):
    return zipped({"word/document.xml": "<d/>", "word/media/image1.png": saved(image)})


@pytest.mark.parametrize(
    "hide", [upside_down, white_on_nothing, in_a_last_frame, far_down, scanned, in_a_document]
)
def test_words_are_found_however_the_picture_comes(decoder, hide):
    assert decoder.read(hide(opened(picture(WORDS)))).text == WORDS


@pytest.mark.parametrize(
    "body",
    [
        pdf(WORDS, "Page two"),
        zipped(
            {"word/document.xml": "<d><p><t>Kett</t><t>les for sale</t></p><p>Page two</p></d>"}
        ),
        zipped({"content.xml": "<d><h>Kettles<s/>for <span>sale</span></h><p>Page two</p></d>"}),
        zipped(
            {
                "ppt/slides/slide10.xml": "<p>Page two</p>",
                "ppt/slides/slide2.xml": f"<p>{WORDS}</p>",
            }
        ),
        zipped(
            {
                "xl/sharedStrings.xml": f"<d><si>{WORDS}</si><si>Page two</si></d>",
                "xl/worksheets/sheet1.xml": '<row><c t="s"><v>0</v></c></row>',
            }
        ),
        f"{WORDS}\r\nPage two".encode("utf-16"),
    ],
    ids=["pdf", "docx", "odt", "pptx", "xlsx", "txt"],
)
def test_documents_are_read(decoder, body):
    assert decoder.read(body).text == f"{WORDS}\nPage two"


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: saved(Image.new("1", (7000, 7000))), "more than 40,000,000 pixels"),
        (lambda: picture(WORDS)[:900], "damaged"),
        (lambda: pdf(WORDS)[:60], "damaged"),
        (lambda: zipped({"content.xml": bytes(limits.MAX_UNPACKED_BYTES + 1)}), "unpacks to more"),
        (lambda: zipped({"setup.exe": "x"}), "an archive"),
        (lambda: b"<!doctype html><p>Please log in", "a web page"),
        (lambda: b"\0\1\2", "no picture"),
        (lambda: b"", "no picture"),
    ],
)
def test_a_bad_file_says_why_it_is_unread(decoder, make, reason):
    reading = decoder.read(make())
    assert reason in reading.problem
    assert not reading.content


def test_a_long_document_is_read_up_to_the_limit(decoder):
    reading = decoder.read(pdf(*(f"Page {n}" for n in range(1, limits.MAX_PAGES + 5))))
    assert reading.text.endswith(f"Page {limits.MAX_PAGES}")
    assert reading.problem == f"only its first {limits.MAX_PAGES} pages were read"


def test_a_document_cannot_include_a_local_file(decoder, tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    xml = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]><d><p>Before &e;</p></d>'
    assert decoder.read(zipped({"content.xml": xml})).text == "Before"


def test_a_crash_or_too_much_work_costs_one_file():
    pages = [opened(picture(f"{WORDS} {number}\n" * 12)) for number in range(9)]
    heavy = saved(pages[0], format="PDF", quality=90, append_images=pages[1:])
    with Decoder(cpu_seconds=1) as decoder:
        assert "more than 1 CPU seconds" in decoder.read(heavy).problem
        assert decoder.read(b"Still here").text == "Still here"
        worker = psutil.Process(decoder.process.pid)
        idle = worker.cpu_times().user

        def crash():
            wait_until(lambda: worker.cpu_times().user > idle + 0.05)
            worker.send_signal(signal.SIGSEGV)

        threading.Thread(target=crash).start()
        assert decoder.read(heavy).problem == "it crashed the decoder"
    assert not worker.is_running()


def test_a_picture_keeps_its_hash_when_resized_and_shares_it_with_no_other():
    originals = [scene((640, 480), seed) for seed in range(10)]
    originals += [opened(picture(chatter(seed))) for seed in range(10)]
    hashes = [bytes.fromhex(picture_hash(image)) for image in originals]
    for image, own in zip(originals, hashes, strict=True):
        smaller = opened(saved(image.resize((image.width * 2 // 3, image.height * 2 // 3)), 40))
        other = bytes.fromhex(picture_hash(smaller))
        assert same_picture(own, other)
        assert set(picture_bands(own)) & set(picture_bands(other))
    assert not any(same_picture(*pair) for pair in combinations(hashes, 2))
    assert picture_hash(Image.new("RGB", (640, 480), "white")) is None
