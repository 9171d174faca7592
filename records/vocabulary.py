"""The words of a record's contract."""

from django.db.models import TextChoices

GENERAL_PURPOSE = "general"
FILE_SYSTEM = "import"  # the source system of rows whose file names no other
OUTDATING = "outdating"  # the reason of a candidate that only proposes that one record outdates another


class Category(TextChoices):
    FACT = "fact"
    PREFERENCE = "preference"
    INSTRUCTION = "instruction"
    OBSERVATION = "observation"
    TASK_STATE = "task_state", "Task state"
    SUMMARY = "summary"
    PROCEDURE = "procedure"


CATEGORY_GROUPS = {
    "semantic": (Category.FACT, Category.PREFERENCE),
    "episodic": (Category.OBSERVATION, Category.SUMMARY),
    "procedural": (Category.PROCEDURE, Category.INSTRUCTION),
    "working": (Category.TASK_STATE,),
}


class Authority(TextChoices):
    SYSTEM = "system"
    STAFF = "staff"
    CUSTOMER = "customer"
    TOOL = "tool"
    MODEL = "model"


AUTHORITY_RANK: dict[str, int] = {name: rank for rank, name in enumerate(reversed(Authority.values))}
TRUSTED_AUTHORITIES = (Authority.SYSTEM, Authority.STAFF)


class State(TextChoices):
    """What was decided about a record. Its `Status` adds the marks and the clock."""

    CANDIDATE = "candidate"
    ACCEPTED = "accepted"
    CORRECTED = "corrected"
    REJECTED = "rejected"


class Status(TextChoices):
    CANDIDATE = "candidate"
    ACTIVE = "active"
    STALE = "stale"
    SUPERSEDED = "superseded"
    EXPIRED = "expired"
    REJECTED = "rejected"
    HIDDEN = "hidden"


class Replacement(TextChoices):
    CHANGE = "change"
    CORRECTION = "correction"


class EndedBy(TextChoices):
    """What cut a record's validity short."""

    CHANGE = "change", "A newer value replaced it"
    CASE = "case", "Its case was closed"
    REVIEWER = "reviewer", "A reviewer let it go"


class StaleReason(TextChoices):
    SOURCE = "source_changed", "Its source has a new version"
    UNCONFIRMED = "unconfirmed", "Its field has to be confirmed again"
    INPUT = "input_changed", "A record that it was made from is no longer current"


class HiddenReason(TextChoices):
    GRACE = "grace", "An agent forgot it; an operator can still restore it"
    HOLD = "hold", "A legal hold keeps it"
    REDACTION = "redaction", "It mentions an erased person, and a legal hold keeps it from being redacted"


class Ruling(TextChoices):
    """What a person did to some words. Each value is also the reason why they wait when they are said again."""

    FORGOTTEN = "forgotten_before", "Forgotten"
    REJECTED = "rejected_before", "Rejected"
    CORRECTED = "corrected_before", "Corrected"


class Basis(TextChoices):
    """On what ground a purpose uses a customer's records."""

    CONSENT = "consent"
    LEGITIMATE_INTEREST = "legitimate_interest", "Legitimate interest"
    CONTRACT = "contract"
    LEGAL_OBLIGATION = "legal_obligation", "Legal obligation"


REFUSABLE_BASES = (Basis.CONSENT, Basis.LEGITIMATE_INTEREST)  # those that a customer's no ends


class Consequence(TextChoices):
    LOW = "low"
    HIGH = "high"
    OWNED = "owned"


class Sensitive(TextChoices):
    """The kinds of sensitive data. A record's labels are kept in this order."""

    HEALTH = "health"
    RELIGION = "religion"
    ETHNICITY = "ethnicity"
    POLITICS = "politics"
    SEXUALITY = "sexuality"
    UNION = "union", "Trade union"
    NATIONAL_ID = "national_id", "National id"
    BANK_ACCOUNT = "bank_account", "Bank account"


class Way(TextChoices):
    """How a person or an operator key came to read about a customer."""

    CUSTOMER = "customer", "Opened the customer"
    RECORD = "record", "Opened a record"
    LIST = "list", "Saw records in a list"
    REVEAL = "reveal", "Revealed"
    EXPORT = "export", "Exported"
    REPORT = "report", "Made their access report"
    API = "api", "Read through the API"


class Outcome(TextChoices):
    ACCEPTED = "accepted"
    REVIEW = "review"
    DUPLICATE = "duplicate"
    REFUSED = "refused"


class Verdict(TextChoices):
    """What the judge may say against an older record."""

    SAME = "same", "Says the same"
    OUTDATED = "outdated", "May be outdated"


class Keep(TextChoices):
    NEWER = "newer", "Kept the newer"
    OLDER = "older", "Kept the older"
    BOTH = "both", "Both stand"
