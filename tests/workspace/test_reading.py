import codecs
import os
import random
import re

import pytest

from tallystick.core.messages import Attachment
from tallystick.tools.reading import MAX_ATTACHMENT_BYTES
from tallystick.workspace.text import SAMPLE_BYTES, form_of
from tests.workspace.runs import Run, fill

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


async def test_a_listing_is_sorted(run, folder, outside):
    fill(folder, {"b.txt": "12345", "a/x": "", "c\nd": ""})
    (folder / "in").symlink_to("b.txt")
    (folder / "out").symlink_to(outside)
    assert (await run.text("get_files_info")).split("\n") == [
        f"- a: file_size={(folder / 'a').stat().st_size} bytes, is_dir=True",
        "- b.txt: file_size=5 bytes, is_dir=False",
        "- c\\nd: file_size=0 bytes, is_dir=False",
        "- in: file_size=5 bytes, is_dir=False",
        f"- out: file_size={len(str(outside))} bytes, is_dir=False",
    ]


async def test_a_long_listing_says_how_much_is_left_out(folder, home):
    fill(folder, {f"{n:03}": "" for n in range(100)})
    *shown, note = (await Run(folder, home, max_chars=400).text("get_files_info")).split("\n")
    assert len(shown) == 10
    assert "90 more entries" in note


async def test_what_is_empty_or_missing_is_named(run, folder):
    assert await run.text("get_files_info") == '[Directory "." is empty]'
    fill(folder, {"empty": ""})
    assert await run.text("get_file_content", file_path="empty") == '[File "empty" is empty]'
    assert await run.text("get_files_info", directory="x") == 'Error: "x" is not a directory'
    for path in ("x", ".", "empty/x"):
        expected = f'Error: File not found or is not a regular file: "{path}"'
        assert await run.text("get_file_content", file_path=path) == expected
    assert await run.text("file_read", path="x") == "Error: File not found: x"
    assert await run.text("file_read") == "Error: path is required"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_following_the_notes_gives_the_whole_file(folder, home, encoding):
    text = "".join(f"línea {n} €\n" for n in range(100))
    fill(folder, {"a": text.replace("\n", "\r\n").encode(encoding)})
    run, pages, offset = Run(folder, home, max_chars=97), [], 0
    while True:
        page = await run.text("get_file_content", file_path="a", offset=offset)
        body, _, note = page.partition(f'\n[...File "a" truncated at {offset + 97} characters]')
        pages.append(body)
        if not note:
            break
        offset = int(re.search(r"offset=(\d+)", note)[1])
    assert "".join(pages) == text


async def test_a_page_is_counted_in_characters(run, folder):
    fill(folder, {"exact": "é" * 10_000, "digits": "0123456789"})
    assert await run.text("get_file_content", file_path="exact") == "é" * 10_000
    page = await run.text("get_file_content", file_path="digits", offset=2, limit=3)
    assert page.startswith("234\n[...")
    assert "has 10 characters" in await run.text("get_file_content", file_path="digits", offset=99)
    assert "negative" in await run.text("get_file_content", file_path="digits", limit=-1)


async def test_only_the_beginning_of_a_huge_file_is_read(run, folder):
    fill(folder, {"huge": "aé€\n" * SAMPLE_BYTES})
    # Far too much to read within the time that a test gets.
    os.truncate(folder / "huge", 2**40)
    try:
        page = await run.text("get_file_content", file_path="huge", offset=4, limit=4)
    finally:
        os.remove(folder / "huge")
    assert page.startswith("aé€\n\n[...")


@pytest.mark.parametrize(
    "text",
    [
        "café",
        "Total: 5 €\n" * 50,
        "margin = '±2 °C'",
        "The price is £5 – and that is “fine” by the café",
        "São Paulo ½",
        "a\xa0b",
    ],
)
async def test_every_encoding_reads_the_same(run, folder, text):
    forms = [text.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")]
    for data in [*forms, codecs.BOM_UTF16_BE + text.encode("utf-16-be")]:
        fill(folder, {"a": data})
        assert await run.text("get_file_content", file_path="a") == text


def test_whatever_counts_as_text_is_written_back_unchanged():
    rng = random.Random(2)
    pieces = [b"\xff\xfe", b"\xfe\xff", codecs.BOM_UTF8, b"+/v8", b"\x841\x953", b"\0\0", b"\x81"]
    pieces += [b"a", b"\r\n", b"\xe9", "€".encode(), b"\xd8", b" ", b"\x1b$B"]
    texts = 0
    for _ in range(2000):
        data = b"".join(rng.choices(pieces, k=rng.randint(0, 5)))
        if form := form_of(data):
            texts += 1
            assert form.bom + form.decode(data).encode(form.codec) == data
    assert texts > 500


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("Položka;Částka\nPříjem;5\n", "cp1250"),
        ("имя;сумма\nИван;5\n", "cp1251"),
        ("名前,金額\n田中,5\n", "cp932"),
    ],
)
async def test_other_countries_encodings_are_read_and_kept(run, folder, text, codec):
    fill(folder, {"a": text.encode(codec)})
    assert await run.text("get_file_content", file_path="a") == text
    await run.call("edit_file", file_path="a", old="5", new="6")
    assert (folder / "a").read_bytes() == text.replace("5", "6").encode(codec)


async def test_a_binary_file_is_named_as_such(run, folder):
    fill(folder, {"a.db": b"SQLite format 3\0\1\2"})
    assert "is a binary file (18 bytes)" in await run.text("get_file_content", file_path="a.db")


@pytest.mark.parametrize(
    ("data", "mime_type"),
    [
        (PNG, "image/png"),
        (b"\xff\xd8\xff\xe0", "image/jpeg"),
        (b"RIFF\n\0\0\0WEBP", "image/webp"),
        (b"%PDF-1.4\n%%EOF", "application/pdf"),
    ],
)
async def test_images_and_pdfs_go_to_a_model_that_sees(run, folder, home, data, mime_type):
    fill(folder, {"a": data})
    seen = await Run(folder, home, model_sees=True).call("get_file_content", file_path="a")
    assert seen.attachments == (Attachment(mime_type, data),)
    unseen = await run.call("get_file_content", file_path="a")
    assert (unseen.is_error, unseen.attachments) == (True, ())
    assert ("damaged" if "pdf" in mime_type else "this model can't see") in unseen.text


async def test_an_image_past_the_limit_is_refused(folder, home):
    fill(folder, {"a.png": PNG + bytes(MAX_ATTACHMENT_BYTES)})
    run = Run(folder, home, model_sees=True)
    assert "over the 10 MB" in await run.text("get_file_content", file_path="a.png")


async def test_a_version_follows_the_content_and_not_the_time(run, folder):
    async def version(text, moment):
        fill(folder, {"a": text})
        os.utime(folder / "a", (moment, moment))
        (fact,) = (await run.call("get_file_content", file_path="./a")).facts
        assert fact.path == "a"
        return fact.version

    assert await version("one", 2) == await version("one", 1) != await version("two", 1)
