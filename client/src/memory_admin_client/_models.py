"""What is sent and what comes back. Replies ignore members that they do not know, so a newer server is no trouble."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, TypedDict

import pydantic

Category = Literal["fact", "preference", "instruction", "observation", "task_state", "summary", "procedure"]
Authority = Literal["system", "staff", "customer", "tool", "model"]
SensitiveKind = Literal[
    "health", "religion", "ethnicity", "politics", "sexuality", "union", "national_id", "bank_account"
]
BulkAction = Literal["correct", "forget", "quarantine"]
Time = datetime | date | str


class Source(NamedTuple):
    """Where a record came from. `("chat", "message-81")` will do for one."""

    system: str
    ref: str
    version: str | None = None
    excerpt: str | None = None


def _known_parts(source: Any) -> Any:
    return [source.get(name) for name in Source._fields] if isinstance(source, dict) else source


class RecordParts(TypedDict):
    category: Category
    authority: Authority
    source: Source | tuple[str, str]
    key: NotRequired[str | None]
    value: NotRequired[Any]
    metadata: NotRequired[Mapping[str, Any] | None]
    valid_from: NotRequired[Time | None]
    valid_until: NotRequired[Time | None]
    derived_from: NotRequired[Sequence[str] | None]
    replaces: NotRequired[str | None]
    if_absent: NotRequired[bool]
    schema_version: NotRequired[int | None]
    confidence: NotRequired[float | None]
    sensitive: NotRequired[Sequence[SensitiveKind] | None]
    shared: NotRequired[bool]


class NewRecord(RecordParts):
    """One record of a batch. It may name its own purpose, case and run, and its customer if the client has none."""

    text: NotRequired[str | None]
    customer: NotRequired[str | int]
    purpose: NotRequired[str]
    case: NotRequired[str]
    run: NotRequired[str]


class Reply(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, hide_input_in_errors=True)


class Reason(Reply):
    code: str
    message: str


class Standing(Reply):
    """What became of a record, with nothing of its content."""

    id: str
    status: str
    verified: bool
    reasons: list[Reason] = []

    @property
    def is_held(self) -> bool:
        """Whether it waits for review. No agent gets it meanwhile."""
        return self.status == "candidate"


class Record(Standing):
    customer: str | None
    case: str | None
    purpose: str
    category: Category
    authority: Authority
    key: str | None
    text: str
    value: Any
    metadata: dict[str, Any]
    schema_version: int | None
    confidence: float | None
    source: Annotated[Source, pydantic.BeforeValidator(_known_parts)]
    valid_from: datetime
    valid_until: datetime | None
    created_at: datetime
    sensitive: list[str] = []
    change_pending: bool = False
    maybe_outdated_by: str | None = None  # a later record's id, until a reviewer has settled the pair
    score: float | None = None  # in a recall with a query
    similarity: float | None = None  # and with an embedding model
    ask_again: bool = False
    follows: str | None = None  # in `Recall.newer`: the id of the result that it is dated after


class Written(Standing):
    outcome: Literal["accepted", "review", "duplicate"]
    schema_version: int | None = None
    sensitive: list[str] = []
    related: list[Record] = []  # if the write asked for them


class KeyConflict(Reply):
    key: str
    prevails: str
    yields: list[str]


class Recall(Reply):
    records: list[Record]
    has_more: bool
    conflicts: list[KeyConflict]
    prevailing: list[Record]
    newer: list[Record] = pydantic.Field(default_factory=list)
    ranking: str
    notice: str | None
    baseline: bool = False  # whether the run gets no optional memory

    def overruled_by(self, record: Record) -> Record | None:
        """The record that prevails over this one, if they give one key different values."""
        winners = {conflict.prevails for conflict in self.conflicts if record.id in conflict.yields}
        return next((each for each in (*self.records, *self.prevailing) if each.id in winners), None)


class Profile(Reply):
    text: str
    record_ids: list[str]
    omitted: int = 0  # how many records did not fit
    baseline: bool = False


class Outdated(Reply):
    outcome: Literal["accepted", "review"]  # with "review", both records stay in use until a reviewer decides


class Forgotten(Reply):
    deleted: int
    hidden: int
    held: int
    delete_after: datetime | None


class Undone(Reply):
    restored: list[str]
    deleted: int
    held: int


class BulkChoice(TypedDict):
    """Give `filter`, with the parameters of `GET /records`, or `records`."""

    filter: NotRequired[Mapping[str, Any]]
    records: NotRequired[Sequence[str]]
    find: NotRequired[str]
    replace: NotRequired[str]
    match_case: NotRequired[bool]
    reason: NotRequired[str]


class BulkPreview(Reply):
    records: int
    customers: int
    derived: int
    versions: int
    held: int
    skipped: dict[str, int]
    samples: list[dict[str, Any]]
    digest: str


class BulkFix(Reply):
    id: str
    action: str
    status: str
    records: int
    done: int
    changed: int
    skipped: dict[str, int]
    quarantine: str | None


class CustomerDetails(TypedDict):
    customer: str | int
    name: NotRequired[str]
    aliases: NotRequired[Sequence[str]]
    emails: NotRequired[Sequence[str]]
    phones: NotRequired[Sequence[str]]


class Token(Reply):
    id: str
    token: str = pydantic.Field(repr=False)
    customer: str
    purpose: str
    case: str | None
    read_only: bool
    expires_at: datetime
    run: str | None = None
    baseline: bool = False


class Run(Reply):
    id: str
    run: str
    customer: str
    got: list[str]
    wrote: list[str]
    wrong: list[str]
    outcome: Literal["success", "failure"] | None
    baseline: bool
    chosen: bool  # the caller chose its arm
    started_at: datetime


class Arm(Reply):
    runs: int  # with an outcome
    successes: int
    unreported: int


class Effect(Reply):
    share: float
    with_memory: Arm
    without_memory: Arm
    difference: float | None
    interval: tuple[float, float] | None
    verdict: str


class Field(Reply):
    key: str
    json_schema: dict[str, Any] = pydantic.Field(alias="schema")
    schema_version: int
    consequence: str
    description: str | None
    owner: str | None
    confirm_after_days: int | None
    confirm_each_case: bool = False
    sensitive: list[str] = []
    migration_ran: bool | None = None  # only from `declare_field` with a migration


class Merged(Reply):
    moved: int
    replaced: int
    duplicates: int
    review: int
    barred: int


class Clash(Reply):
    record: str
    outcome: str
    rival: str | None


class MergePreview(Merged):
    clashes: list[Clash]


class Unmerged(Reply):
    moved: int
    restored: int
    deleted: int


class LikelyDuplicates(Reply):
    customers: list[str]
    count: int
    contacts: list[str]


class Extraction(Reply):
    id: str
    status: str
    error: Reason | None
    counts: dict[str, int]
    record_ids: list[str]


class TaskState(Reply):
    key: str
    value: Any
    version: str  # the id of the record that holds it
    schema_version: int | None
