"""What each role may do."""

from enum import Enum

from django.db.models import TextChoices

from records.vocabulary import Authority


class Permission(Enum):
    """Each value finishes the sentence "This credential may not ..."."""

    RECALL = "recall"
    RECALL_AS_OF = "recall as of another date"
    LOOK_UP = "read records or their rules"
    INSPECT = "read records in every status"
    REVEAL = "reveal sensitive records"
    WRITE = "write records"
    CORRECT = "correct records"
    REVIEW = "review or quarantine records"
    HIDE = "forget records"
    FORGET = "delete or restore records"
    ISSUE_TOKENS = "issue tokens"
    DESCRIBE_CUSTOMERS = "describe customers"
    MERGE = "merge customers"
    CLOSE_CASES = "close cases"
    MANAGE_SOURCES = "publish or withdraw sources"
    EXTRACT = "hand in conversations"
    OPEN_ERASURE = "ask for erasure"
    PROCESS_REQUESTS = "verify or approve privacy requests"  # those with nothing to decide, seeing no memory
    HANDLE_REQUESTS = "handle privacy requests"
    MANAGE_HOLDS = "place or release holds"
    RECORD_CONSENT = "record a customer's consent"
    RESTRICT = "place or lift restrictions"
    MANAGE_PURPOSES = "declare purposes"
    MANAGE_FIELDS = "declare fields"
    MANAGE_POLICIES = "change policies"
    IMPORT = "import or export a workspace's records"
    READ_AUDIT = "read the audit log"
    ADMINISTER = "administer the workspace"


class KeyRole(TextChoices):
    READER = "reader"
    AGENT = "agent"
    SOURCE = "source"
    OPERATOR = "operator"
    AUDITOR = "auditor"
    PRIVACY = "privacy"


class MemberRole(TextChoices):
    VIEWER = "viewer"
    REVIEWER = "reviewer"
    PRIVACY_OFFICER = "privacy_officer", "Privacy officer"
    ADMINISTRATOR = "administrator"


_P = Permission
_READER = frozenset({_P.LOOK_UP, _P.RECALL, _P.RECALL_AS_OF})
_VIEWER = _READER | {_P.INSPECT, _P.READ_AUDIT}
_WRITER = frozenset(
    {_P.LOOK_UP, _P.WRITE, _P.CORRECT, _P.DESCRIBE_CUSTOMERS, _P.MERGE, _P.CLOSE_CASES, _P.RECORD_CONSENT}
)
_REVIEWER = _VIEWER | _WRITER | {_P.REVEAL, _P.REVIEW, _P.HIDE, _P.FORGET}
_PRIVACY = frozenset({_P.OPEN_ERASURE, _P.PROCESS_REQUESTS})

ROLE_PERMISSIONS: dict[str, frozenset[Permission]] = {
    KeyRole.READER: _READER,
    KeyRole.AGENT: _READER | _WRITER | {_P.HIDE, _P.ISSUE_TOKENS, _P.OPEN_ERASURE, _P.EXTRACT},
    KeyRole.SOURCE: _WRITER | {_P.MANAGE_SOURCES, _P.OPEN_ERASURE},
    KeyRole.OPERATOR: frozenset(Permission) - {_P.ADMINISTER, _P.ISSUE_TOKENS, _P.EXTRACT},
    KeyRole.AUDITOR: frozenset({_P.READ_AUDIT}),
    KeyRole.PRIVACY: _PRIVACY,
    MemberRole.VIEWER: _VIEWER,
    MemberRole.REVIEWER: _REVIEWER,
    MemberRole.PRIVACY_OFFICER: _REVIEWER
    | _PRIVACY
    | {_P.HANDLE_REQUESTS, _P.MANAGE_HOLDS, _P.RESTRICT, _P.MANAGE_PURPOSES},
    MemberRole.ADMINISTRATOR: frozenset(Permission),
}
TOKEN_PERMISSIONS = frozenset(
    {_P.LOOK_UP, _P.RECALL, _P.WRITE, _P.CORRECT, _P.HIDE, _P.OPEN_ERASURE, _P.RECORD_CONSENT}
)
READ_ONLY_TOKEN_PERMISSIONS = frozenset({_P.LOOK_UP, _P.RECALL})
CUSTOMER_PERMISSIONS = frozenset({_P.LOOK_UP, _P.CORRECT, _P.HIDE, _P.FORGET, _P.OPEN_ERASURE, _P.RECORD_CONSENT})

# The others answer for all that is held about a customer, so they need every purpose.
LIMITABLE_ROLES = (MemberRole.VIEWER, MemberRole.REVIEWER)

ROLE_AUTHORITIES: dict[str, frozenset[str]] = {
    KeyRole.READER: frozenset(),
    KeyRole.AGENT: frozenset({Authority.CUSTOMER, Authority.TOOL, Authority.MODEL}),
    KeyRole.SOURCE: frozenset({Authority.SYSTEM}),
    KeyRole.OPERATOR: frozenset({Authority.STAFF}),
    KeyRole.AUDITOR: frozenset(),
    KeyRole.PRIVACY: frozenset(),
    MemberRole.VIEWER: frozenset(),
    MemberRole.REVIEWER: frozenset({Authority.STAFF}),
    MemberRole.PRIVACY_OFFICER: frozenset({Authority.STAFF}),
    MemberRole.ADMINISTRATOR: frozenset({Authority.STAFF}),
}
