"""Reading a file as text, and writing text back in the form that the file had."""

import codecs
import io
import re
from dataclasses import dataclass
from typing import BinaryIO

SAMPLE_BYTES = 4 * 2**20
"""A longer file's encoding and line ends are judged by its beginning."""

LINE_END = re.compile(r"\r\n|\r|\n")

# These codecs drop a byte order mark and write their own, so the file's mark is stored separately.
_MARKED = {
    "utf_8_sig": {codecs.BOM_UTF8: "utf_8"},
    "utf_16": {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"},
    "utf_32": {codecs.BOM_UTF32_LE: "utf_32_le", codecs.BOM_UTF32_BE: "utf_32_be"},
}


@dataclass(frozen=True, slots=True)
class TextForm:
    codec: str = "utf_8"
    bom: bytes = b""
    line_end: str = "\n"

    @property
    def name(self) -> str:
        """The encoding's usual name, such as Windows-1252."""
        return re.sub("^CP(?=125)", "Windows-", self.codec.upper().replace("_", "-"))

    def decode(self, data: bytes) -> str:
        """A whole file's text, with its line ends as they are."""
        return data[len(self.bom) :].decode(self.codec)

    def reader(self, file: BinaryIO) -> io.TextIOWrapper:
        """A reader from the file's start, with every line end as LF. The reader owns the file."""
        file.seek(len(self.bom))
        return io.TextIOWrapper(file, self.codec, errors="replace")

    def ends_mid_line(self, file: BinaryIO) -> bool:
        ends = ["\n".encode(self.codec), "\r".encode(self.codec)]
        file.seek(max(len(self.bom), file.seek(0, io.SEEK_END) - len(ends[0])))
        return file.read() not in (b"", *ends)

    def with_line_ends(self, text: str) -> str:
        return text if self.line_end == "\n" else LINE_END.sub(self.line_end, text)


def form_of(data: bytes) -> TextForm | None:
    """None for data that is not text, or that would not be written back byte for byte."""
    # Plain ASCII counts as UTF-8, so that any character can be added to it.
    codec = "utf_8" if data.isascii() and b"\0" not in data else _detected(data)
    if codec is None:
        return None
    marks = _MARKED.get(codec, {})
    bom = next(filter(data.startswith, marks), b"")
    form = TextForm(marks.get(bom, codec), bom)
    try:
        text = form.decode(data)
    except UnicodeError:
        return None
    if "\0" in text or bom + text.encode(form.codec, "replace") != data:
        return None
    return TextForm(form.codec, bom, _usual_line_end(text))


def _detected(data: bytes) -> str | None:
    import chardet

    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data),
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    return found and found.replace("-", "_")


def form_of_file(file: BinaryIO) -> TextForm | None:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    sample = file.read(min(size, SAMPLE_BYTES))
    end = len(sample)
    if end == SAMPLE_BYTES:
        # Two low bytes at an even offset can't be the start of a longer character.
        while end and not sample[end - 2 : end].isascii():
            end -= 2
    return form_of(sample[:end])


def read_text(file: BinaryIO, most_chars: int) -> str | None:
    """The start of a file, with every line end as LF. None if it is not text."""
    form = form_of_file(file)
    return form.reader(file).read(most_chars) if form else None


def text_of(data: bytes) -> str | None:
    form = form_of(data)
    return form.decode(data) if form else None


def _usual_line_end(text: str) -> str:
    if "\r" not in text:
        return "\n"
    both = text.count("\r\n")
    counts = {"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}
    return max(counts, key=counts.__getitem__)
