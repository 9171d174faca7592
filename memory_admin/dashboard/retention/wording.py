"""Policies and sweeps in an operator's words."""

from records.vocabulary import Authority, Category, Sensitive
from retention.expiry.overruled import Overruled
from retention.models import Policy

LIMIT_WORDS = {
    "max_age_days": "after first stored",
    "idle_days": "without a recall",
    "keep_after_end_days": "after it ends",
}
LIMIT_NAMES = {"max_age_days": "maximum age", "idle_days": "idle time", "keep_after_end_days": "time after ending"}
CLEARED_WORDS = {
    "forgotten_records": ("forgotten record", "forgotten records"),
    "reads": ("read log entry", "read log entries"),
    "access_logs": ("access log entry", "access log entries"),
    "runs": ("run", "runs"),
    "run_steps": ("old step of a run that goes on", "old steps of runs that go on"),
    "run_links": ("old link from a run to a record", "old links from runs to records"),
    "idempotent_replies": ("stored reply", "stored replies"),
    "tokens": ("token", "tokens"),
    "customer_links": ("customer link", "customer links"),
    "transcripts": ("transcript", "transcripts"),
    "import_files": ("import's files", "imports' files"),
    "customers": ("empty customer", "empty customers"),
}


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def conditions_of(policy: Policy) -> list[tuple[str, str]]:
    shown = {
        "Category": policy.category and Category(policy.category).label,
        "Authority": policy.authority and Authority(policy.authority).label,
        "Purpose": policy.purpose,
        "Key": policy.key,
        "Sensitive": policy.sensitive and Sensitive(policy.sensitive).label,
        "Verified": {True: "Yes", False: "No", None: ""}[policy.verified],
    }
    return [(name, value) for name, value in shown.items() if value]


def limits_of(policy: Policy) -> list[tuple[str, str]]:
    limits = ((getattr(policy, name), words) for name, words in LIMIT_WORDS.items())
    return [(counted(days, "day"), words) for days, words in limits if days is not None]


def overruled_in_words(overruled: Overruled, saved: Policy | None) -> str:
    limit, winners = LIMIT_NAMES[overruled.limit], " or ".join(dict.fromkeys(f"“{each.name}”" for each in overruled.by))
    if overruled.policy == saved:
        return f"Its {limit} never applies: {winners} wins for every record that it matches."
    return f"The {limit} of “{overruled.policy.name}” would no longer apply to any record."


def cleared_in_words(cleared: dict[str, int]) -> str:
    return ", ".join(counted(count, *CLEARED_WORDS[kind]) for kind, count in cleared.items())
