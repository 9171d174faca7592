"""Whether a preview still says what saving would do."""

from hashlib import sha256

from retention.expiry.preview import Preview

# Where agents keep writing, a large count moves between any look and any click.
DRIFT = 0.01


def stamp_of(preview: Preview, rules: str) -> str:
    """What the page sends back. `rules` is a digest of the form and of the present rules."""
    return ".".join([rules, _records(preview), *map(str, _counts(preview))])


def still_holds(stamp: str, preview: Preview, rules: str) -> bool:
    try:
        shown_rules, records, *shown = stamp.split(".")
        moved = any(abs(now - int(was)) > now * DRIFT for was, now in zip(shown, _counts(preview), strict=True))
    except (ValueError, OverflowError):
        return False
    return (shown_rules, records) == (rules, _records(preview)) and not moved


def _counts(preview: Preview) -> tuple[int, ...]:
    return preview.delete_now, preview.newly, preview.review_now, preview.held


def _records(preview: Preview) -> str:
    """Where they are too few to drift, they must also be the same ones."""
    few = sorted(preview.deleted) if preview.delete_now * DRIFT < 1 else []
    return sha256(b"".join(each.bytes for each in few)).hexdigest()[:16]
