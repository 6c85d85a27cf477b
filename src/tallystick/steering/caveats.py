"""Rules that add a note to an answer that the recorded calls contradict."""

from tallystick.steering.progress import Progress, is_a_change, script_failed


def say_it_still_fails(answer: str, progress: Progress) -> str | None:
    """The model reports a repair as done while its test fails."""
    has_tried = progress.asks_for_a_repair and any(map(is_a_change, progress.calls))
    fails = has_tried and progress.recent and script_failed(progress.recent[-1])
    return "the last script that was run failed." if fails else None


CAVEATS = (say_it_still_fails,)
