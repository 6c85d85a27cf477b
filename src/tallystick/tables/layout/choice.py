"""Which table is meant, where a sheet or a text file holds several."""

from tallystick.core.errors import ToolError
from tallystick.core.wording import listed
from tallystick.documents.grid import Area
from tallystick.tables.layout.header import Row
from tallystick.tables.layout.sections import Section, section_at
from tallystick.tables.names import range_text


def range_parts(sections: list[Section]) -> list[str]:
    """The main table needs no range, and each other one is named by its own."""
    if not sections:
        return []
    return ["", *(range_text(section.area) for section in _others(sections))]


def choose_section(
    rows: list[Row], sections: list[Section], area: Area | None, prefix: str
) -> tuple[Section, list[str], list[str]]:
    """The table in `area`, or else the largest, with notes and warnings on the others.

    A range follows `prefix` in a table's name.
    """
    if area:
        known = next((each for each in sections if each.area == area and each.header), None)
        section = known if known and len(known.header) > 1 else section_at(rows, area)
        if not section.columns:
            raise ToolError(f"'{prefix}{range_text(area)}' is outside the cells that are used.")
        return section, [], []
    main = _main(sections)
    if len(sections) == 1:
        return main, [], []
    names = [f"'{prefix}{range_text(each.area)}'" for each in sections if each is not main]
    remark = f"only the table in {range_text(main.area)} was read, and not {listed(names)}"
    # A table of the same width may be more of the same data, under a header that is reworded.
    if any(each.columns == main.columns for each in _others(sections)):
        return main, [], [remark]
    return main, [remark], []


def _main(sections: list[Section]) -> Section:
    return max(sections, key=lambda section: (section.size, len(section.data)))


def _others(sections: list[Section]) -> list[Section]:
    main = _main(sections)
    return [each for each in sections if each is not main and each.size and each.header]
