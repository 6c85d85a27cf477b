"""Small documents, written here so that a test can see all that they hold."""

import io
import struct
import zipfile

import docx

_W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def make_word():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft 17"
    document.sections[0].footer.paragraphs[0].text = "Office 204"
    paragraph = document.add_paragraph("The hall has 120 m")
    paragraph.add_run("2").font.superscript = True
    deleted = f"<w:del {_W}><w:r><w:t> and 999 chairs</w:t></w:r></w:del>"
    paragraph._p.append(docx.oxml.parse_xml(deleted))
    paragraph._p.append(docx.oxml.parse_xml(f'<w:r {_W}><w:footnoteReference w:id="1"/></w:r>'))
    costs = [["Item", "Cost"], ["Hall", "1,200.50"], ["Tea", "50.25"], ["Total", "1,250.75"]]
    for rows in ([["Who", "Role"], ["Ana", "Host"]], costs):
        table = document.add_table(0, 2)
        for row in rows:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
        document.add_paragraph()
    file = io.BytesIO()
    document.save(file)
    note = (
        '<w:footnote w:id="1"><w:p><w:r><w:t>Rent is 4,310 a year.</w:t></w:r></w:p></w:footnote>'
    )
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("word/footnotes.xml", f"<w:footnotes {_W}>{note}</w:footnotes>")
    return file.getvalue()


def make_ods():
    def text(value):
        kind = 'office:value-type="string"'
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    def money(value, code):
        kind = f'office:value-type="currency" office:currency="{code}"'
        return f'<table:table-cell {kind} office:value="{value}"/>'

    error = (
        '<table:table-cell table:formula="of:=1/0" office:value-type="string" '
        'office:string-value="" calcext:value-type="error">'
        "<text:p>#DIV/0!</text:p></table:table-cell>"
    )
    rows = [
        (1, text("item") + text("cost")),
        (2, text("tea") + money(0.1, "EUR")),
        (1, text("bun") + money(7, "USD")),
        (1, text("ale") + error),
        (1_000_000, '<table:table-cell table:number-columns-repeated="1024"/>'),
    ]
    return ods_of(rows)


def ods_of(rows, styles="", columns=""):
    """Each row is a count of its repeats, and its cells as XML."""
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{count}">{cells}</table:table-row>'
        for count, cells in rows
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "calcext", "style", "number")
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}>"
            f"<office:automatic-styles>{styles}</office:automatic-styles>"
            "<office:body><office:spreadsheet>"
            f'<table:table table:name="S">{columns}{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def make_pdf(pages, *, is_ruled=False, trailer="", first="", last="", box="0 0 595 842"):
    """Each page is a list of rows of texts, set in columns. A pair is an indent and a text.

    `first` and `last` are PDF operators that start and end each page.
    """
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    kids = []
    for rows in pages:
        steps = [first] * bool(first)
        for at, row in enumerate(rows):
            for column, cell in enumerate(row):
                x, y = 60 + 120 * column, 700 - 18 * at
                indent, cell = cell if isinstance(cell, tuple) else (0, cell)
                steps.append(f"BT /F 10 Tf {x + indent} {y} Td ({cell}) Tj ET")
                steps += [f"{x - 5} {y - 5} 120 18 re S"] * is_ruled
        stream = "\n".join(steps + [last] * bool(last))
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[{box}]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects)} 0 R>>"
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<</Type/Pages/Kids[{' '.join(kids)}]/Count {len(kids)}>>"
    text, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n{index}{end}".encode("latin-1")


def make_xls(rows, formats, hidden=()):
    """One sheet. `formats` has a code for each column, and a cell of None is #DIV/0!."""

    def record(kind, layout="", *values, text=b""):
        body = struct.pack(f"<{layout}", *values) + text
        return struct.pack("<HH", kind, len(body)) + body

    def words(text):
        return struct.pack("<HB", len(text), 1) + text.encode("utf-16-le")

    head = record(0x809, "HH12x", 0x600, 5)
    for key, code in enumerate(formats, 164):
        head += record(0x41E, "H", key, text=words(code)) + record(0xE0, "HH16x", 0, key)
    head += record(0x85, "IHBB", len(head) + 17, 0, 1, 0, text=b"S") + record(0x0A)
    sheet = record(0x809, "HH12x", 0x600, 16)
    for row, cells in enumerate(rows):
        sheet += record(0x208, "H10xI", row, 0x20 * (row in hidden))
        for column, cell in enumerate(cells):
            place = (row, column, column)
            if isinstance(cell, str):
                sheet += record(0x204, "3H", *place, text=words(cell))
            elif cell is None:
                sheet += record(0x205, "3HBB", *place, 7, 1)
            else:
                sheet += record(0x203, "3Hd", *place, cell)
    return _compound_file((head + sheet + record(0x0A)).ljust(4096, b"\0"))


def _compound_file(stream):
    """Its sectors are the table of sectors, the directory, and eight for the stream."""

    def entry(name, kind, child, start, size):
        label = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBx3i36xiQ", label, len(label), kind, -1, -1, child, start, size)

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x8i109i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0, *[-1] * 108
    )
    table = struct.pack("<128i", -3, -2, *range(3, 10), -2, *[-1] * 118)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, len(stream))
    return header + table + directory.ljust(512, b"\0") + stream
