"""Reading a file as text, and writing text back in the form that the file had."""

import codecs
import io
import math
import re
from dataclasses import dataclass
from typing import BinaryIO

SAMPLE_BYTES = 4 * 2**20
"""A longer file's encoding and line ends are judged by its beginning."""

LINE_END = re.compile(r"\r\n|\r|\n")

# In order of preference: nearly all UTF-8 is also valid, and wrong, as Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BOMS = {
    "utf_8": codecs.BOM_UTF8,
    "utf_16_le": codecs.BOM_UTF16_LE,
    "utf_16_be": codecs.BOM_UTF16_BE,
}


@dataclass(frozen=True, slots=True)
class TextForm:
    codec: str = "utf_8"
    bom: bytes = b""
    line_end: str = "\n"

    def decode(self, data: bytes) -> str:
        """A whole file's text, with its line ends as they are."""
        return data[len(self.bom) :].decode(self.codec)

    def reader(self, file: BinaryIO) -> io.TextIOWrapper:
        """The file's text from its start, with every line end as LF. It takes over the file."""
        file.seek(len(self.bom))
        return io.TextIOWrapper(file, self.codec, errors="replace")

    def ends_mid_line(self, file: BinaryIO) -> bool:
        ends = ["\n".encode(self.codec), "\r".encode(self.codec)]
        file.seek(max(len(self.bom), file.seek(0, io.SEEK_END) - len(ends[0])))
        return file.read() not in (b"", *ends)

    def with_line_ends(self, text: str) -> str:
        return text if self.line_end == "\n" else LINE_END.sub(self.line_end, text)


def form_of(data: bytes) -> TextForm | None:
    """None for data that is binary, or text in none of the encodings that we read."""
    from charset_normalizer import from_bytes

    readings = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    reading = min(readings, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if reading is None or "\0" in (text := str(reading)):
        return None
    marked = ((codec, bom) for codec, bom in _BOMS.items() if reading.bom and data.startswith(bom))
    return TextForm(*next(marked, (reading.encoding, b"")), _usual_line_end(text))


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


def text_of(data: bytes) -> str | None:
    form = form_of(data)
    return form.decode(data) if form else None


def _usual_line_end(text: str) -> str:
    if "\r" not in text:
        return "\n"
    both = text.count("\r\n")
    counts = {"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}
    return max(counts, key=counts.__getitem__)
