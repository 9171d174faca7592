"""Which encoding a file has. chardet guesses; where it cannot decide, a person does."""

import chardet

from records.errors import Invalid

# chardet's own margin for guesses that its statistics cannot separate.
TIE = 0.005
CONTEXT_LINES = 2
READINGS_SHOWN = 3
SHOWN_BEFORE, SHOWN_AFTER = 20, 30  # characters around the first that differs


def encoding_of(head: bytes) -> str:
    guesses = _guesses(head)
    if not guesses:
        raise Invalid("The file is not CSV, TSV, XLSX, JSON or JSON Lines: it holds no text.", code="unreadable")
    best = next(iter(guesses))
    if best == "ascii":
        return "utf-8"
    if best.startswith("utf") or head.isascii():
        return best
    # Lines of plain ASCII are the same in each of these encodings, and many of them would outvote the few that tell.
    telling = b"\n".join(line for line in head.splitlines() if not line.isascii())
    # Alone, though, a few French words pass for Cyrillic. A guess that changes with a little context is a tie too.
    context = [line for line in head.splitlines() if line.isascii()][:CONTEXT_LINES]
    # A header's few labels can pass for Hebrew by a wide margin, with no row to show it. So the next guesses count too.
    is_only_the_header = bool(context) and telling == head.splitlines()[0]
    readings: dict[str, str] = {}
    for sample in telling, b"\n".join([*context, telling]):
        legacy = {name: each for name, each in _guesses(sample).items() if not name.startswith("utf")} or guesses
        for place, (encoding, confidence) in enumerate(legacy.items()):
            if confidence >= max(legacy.values()) - TIE or (is_only_the_header and place < READINGS_SHOWN):
                readings.setdefault(telling.decode(encoding, errors="replace"), encoding)
    if len(readings) > 1:
        raise _undecided(dict(list(readings.items())[:READINGS_SHOWN]))
    return next(iter(readings.values()))


def _guesses(data: bytes) -> dict[str, float]:
    found = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=max(len(data), 1),
        prefer_superset=False,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )
    return {each["encoding"].lower(): each["confidence"] for each in found if each["encoding"]}


def _undecided(readings: dict[str, str]) -> Invalid:
    first, second, *_ = readings
    at = next((at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other), 0)
    start = max(first.rfind("\n", 0, at) + 1, at - SHOWN_BEFORE)
    shown = {encoding: text[start : at + SHOWN_AFTER].partition("\n")[0] for text, encoding in readings.items()}
    said = [f"“{''.join(filter(str.isprintable, words))}” in {encoding}" for encoding, words in shown.items()]
    return Invalid(
        f"The file's encoding cannot be told from its text. It reads {', and '.join(said)}. "
        "Choose the encoding (--encoding NAME), or save the file as UTF-8.",
        code="ambiguous_encoding",
    )
