"""Noticing a reply that has fallen into a loop."""

LOCAL, HOSTED = 700, 20_000
"""Characters of pure repetition that end a reply. A slow model is stopped sooner, as the person waits for each."""
TIMES = 4
PROBE = 40


def loop_start(text: str, least: int) -> int | None:
    """Where the text starts to say again what it has just said, if it has gone on so for `least` characters."""
    if len(text) < least:
        return None
    probe, before = text[-PROBE:], len(text) - 1
    for _ in range(8):  # the probe may also stand several times within one turn of the loop
        if (at := text.rfind(probe, 0, before)) < 0:
            return None
        period, before = len(text) - PROBE - at, at + PROBE - 1
        span = max(least, period * TIMES)
        if span <= len(text) and text[period - span :] == text[-span:-period]:
            start = len(text) - span
            while start and text[start - 1] == text[start - 1 + period]:
                start -= 1
            return start + period
    return None
