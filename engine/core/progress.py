"""How long work reports its progress, and how it is stopped."""

from collections.abc import Callable

# Called with the share of the work that is done. It may raise CancelledError, which ends the work.
Progress = Callable[[float], None]


class CancelledError(Exception):
    """Nobody wants the answer any more."""


def no_progress(done: float) -> None:
    """The default Progress, which reports nothing and never cancels."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Return the Progress for a step that takes the whole from `start` to `end`."""
    return lambda done: progress(start + done * (end - start))
