"""What every connector has in common."""

import logging
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Thread
from typing import Annotated, ClassVar, Generic, TypeVar
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from retention.models.connector import Fault

logger = logging.getLogger(__name__)

T = TypeVar("T")
Text = Annotated[str, Field(min_length=1)]

NAME_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,63}$"
CUSTOMER = "{customer}"


@dataclass(frozen=True, repr=False)
class Subject:
    """One person, under each of their ids."""

    ids: tuple[str, ...]
    emails: tuple[str, ...] = ()
    phones: tuple[str, ...] = ()
    request_id: UUID | None = None
    deletions: int = 0  # how many this store has answered for the request; a retry has the same number

    def __post_init__(self) -> None:
        if not all(self.ids):
            raise ValueError("An empty id could match everybody.")


class ConnectorError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault
        super().__init__(fault.value)


class Connector(BaseModel):
    """One entry of connectors.toml; its fields are the entry's settings. It never touches our own database."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, hide_input_in_errors=True)

    kind: ClassVar[str]
    title: ClassVar[str]
    is_manual: ClassVar[bool] = False

    name: str = Field(pattern=NAME_PATTERN)
    workspace: Text
    label: str = Field(default_factory=lambda given: given.get("name", ""), min_length=1, max_length=255)
    timeout: float = Field(default=30, gt=0, le=3600)

    def __repr_args__(self) -> list[tuple[str, str]]:
        return [("name", self.name)]  # the rest may be secret

    @property
    def erases(self) -> bool:
        return True

    @property
    def separators(self) -> set[str]:
        """The characters at which this store takes an id to end, so that the items of "a:b" pass for those of "a"."""
        return set()

    def probe(self) -> None:
        """Raises unless the store can be reached and looks as described. Changes nothing."""
        raise NotImplementedError

    def count(self, subject: Subject) -> int | None:
        """How many items are the subject's. None if this store cannot say."""
        raise NotImplementedError

    def delete(self, subject: Subject) -> None:
        """Safe to repeat, and to be killed in."""
        raise NotImplementedError

    def confusable(self, ids: Sequence[str], others: Sequence[str]) -> set[str]:
        """The ids under which `delete` might reach somebody else, given the ids of the workspace's other customers."""
        if not self.separators:
            return set()
        marks = re.compile("|".join(map(re.escape, self.separators)))
        return {part for other in others for part in marks.split(other)}.intersection(ids)

    def has_doubtful(self, subject: Subject) -> bool:
        """After `delete`: whether items are left that may be the subject's, or somebody else's. A person decides."""
        return False

    def misses(self, subject: Subject) -> bool:
        """After nothing was found: whether the store shows that this entry could not have found the subject."""
        return False

    def caveat(self) -> str:
        """For the receipt: what the store may still hold after `delete`."""
        return ""


class Call(Generic[T]):
    """Runs on a thread of its own, since a driver's timeouts miss a server that accepts and then hangs or drips."""

    def __init__(self, connector: Connector, work: Callable[[], T]) -> None:
        self._connector = connector
        self._outcome: Future[T] = Future()
        Thread(target=self._run, args=[work], daemon=True).start()

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._outcome.set_result(work())
        except ConnectorError as error:
            self._fail(error.fault, error.__cause__ or error)
        except Exception as error:
            self._fail(Fault.REJECTED, error)

    def _fail(self, fault: Fault, cause: BaseException) -> None:
        # Only the class: the message may quote a secret or an id.
        logger.warning("Connector %s failed: %s (%s).", self._connector.name, fault.value, type(cause).__name__)
        self._outcome.set_exception(ConnectorError(fault))

    def result(self, timeout: float | None = None) -> T:
        try:
            return self._outcome.result(self._connector.timeout if timeout is None else timeout)
        except TimeoutError:
            raise ConnectorError(Fault.TIMEOUT) from None


def fault_of_status(status: int | None) -> Fault:
    return {401: Fault.DENIED, 403: Fault.DENIED, 404: Fault.NOT_FOUND}.get(status or 0, Fault.REJECTED)
