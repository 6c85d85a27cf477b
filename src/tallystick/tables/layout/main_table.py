"""Which table is meant, where a sheet or a text file holds several."""

from collections.abc import Iterator
from itertools import takewhile

from tallystick.core.errors import ToolError
from tallystick.core.wording import counted, listed
from tallystick.documents.grid import Area
from tallystick.tables.layout.header import Row
from tallystick.tables.layout.second_table import SIGNS_OF_A_SECOND_TABLE
from tallystick.tables.layout.sections import Section, section_at
from tallystick.tables.names import range_text
from tallystick.tables.results import BELOW_THE_RANGE


def range_parts(sections: list[Section]) -> list[str]:
    """Each table's name after `#`: "" for the main one, and their range for the others."""
    if not sections:
        return []
    return ["", *(range_text(section.area) for section in _others(sections))]


def choose_section(
    rows: list[Row], sections: list[Section], area: Area | None, prefix: str
) -> tuple[Section, list[str], list[str]]:
    """The table in `area`, or else the largest, with notes and warnings on the others.

    `prefix` is the text that comes before a range in a table's name.
    """
    if area:
        known = next((each for each in sections if each.area == area and each.header), None)
        section = known if known and len(known.header) > 1 else section_at(rows, area)
        if not section.columns:
            raise ToolError(f"'{prefix}{range_text(area)}' is outside the cells that are used.")
        below = takewhile(lambda row: any(row[at] for at in section.columns), rows[area[2] + 1 :])
        count = sum(1 for _ in below)
        return section, [f"{BELOW_THE_RANGE} {counted(count, 'row')}"] * bool(count), []
    main = _main(sections)
    warnings = list(_tables_read_as_one(rows, main, prefix))
    if len(sections) == 1:
        return main, [], warnings
    names = [f"'{prefix}{range_text(each.area)}'" for each in sections if each is not main]
    remark = f"only the table in {range_text(main.area)} was read, and not {listed(names)}"
    # A table of the same width may be more of the same data, under a header that is reworded.
    if any(each.columns == main.columns for each in _others(sections)):
        return main, [], [remark, *warnings]
    return main, [remark], warnings


def _tables_read_as_one(rows: list[Row], section: Section, prefix: str) -> Iterator[str]:
    """Warns if the section may hold several tables, and names the range of the first."""
    for sign in SIGNS_OF_A_SECOND_TABLE:
        if found := sign(rows, section):
            reason, start = found
            top, left, _, right = section.area
            last = max((index for index in section.data if index < start), default=top)
            yield (
                f"{reason}, so it may be several tables. They were read as one, and "
                f"'{prefix}{range_text((top, left, last, right))}' is the first"
            )
            return


def _main(sections: list[Section]) -> Section:
    return max(sections, key=lambda section: (section.size, len(section.data)))


def _others(sections: list[Section]) -> list[Section]:
    main = _main(sections)
    return [each for each in sections if each is not main and each.size and each.header]
