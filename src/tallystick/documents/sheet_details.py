"""What a sheet holds besides values. Calamine returns only values, so we parse the file too."""

from dataclasses import dataclass, field
from datetime import datetime, time, timedelta

from tallystick.documents.grid import FIRST_LIKELY_DATE, Area, Cell, NumberFormat


@dataclass(slots=True)
class SheetDetails:
    """Rows and columns count from 0. `height` and `width` reach to the last cell with a value.

    `values` replace those that Calamine drops or misreads, such as errors and long durations.
    `second_day` has, by column and row, the values from 24:00 up to 48:00 that are formatted as a
    time of day. Only the rest of their column can say whether 32:30 means that or 8:30.
    `long_times` are the cells of 48 hours or more in such a format.
    """

    height: int = 0
    width: int = 0
    formats: dict[int, dict[int, NumberFormat]] = field(default_factory=dict)
    values: dict[tuple[int, int], Cell] = field(default_factory=dict)
    second_day: dict[int, dict[int, timedelta]] = field(default_factory=dict)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    long_times: list[tuple[int, int]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    struck: list[tuple[int, int]] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)

    def add_time(self, row: int, column: int, days: float, form: NumberFormat) -> None:
        """Records the times that Calamine misreads: fractions of a second, -1:30 and 26:15."""
        if form.is_stopwatch:
            if 0 <= days < 1:
                self.values[row, column] = time_cell(timedelta(days))
        elif -FIRST_LIKELY_DATE < days < 0:
            self.values[row, column] = timedelta(days)
        elif 1 <= days < 2:
            self.second_day.setdefault(column, {})[row] = timedelta(days)
        elif 2 <= days < FIRST_LIKELY_DATE:
            self.values[row, column] = timedelta(days)
            self.long_times.append((row, column))


def time_cell(length: timedelta) -> time | timedelta:
    """A `time` if from 0 to under 24 hours, as `cell_text` drops a `timedelta`'s milliseconds."""
    length = timedelta(seconds=round(length.total_seconds(), 3))
    return length if length.days else (datetime.min + length).time()
