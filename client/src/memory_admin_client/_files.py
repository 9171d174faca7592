"""The commands of Claude's memory tool. A file is an observation whose key is its path; a directory is a prefix."""

import re
import unicodedata
import uuid
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal
from urllib.parse import unquote

import pydantic

from memory_admin_client import _slots
from memory_admin_client._advice import advice
from memory_admin_client._errors import ApiError, MemoryAdminError
from memory_admin_client._lines import HEADING, line_of
from memory_admin_client._models import Record, Written
from memory_admin_client._routes.records import forget
from memory_admin_client._steps import Caller, Steps, to_json

SOURCE_SYSTEM = "claude-memory-tool"
ROOT = "/memories"
OTHER_RECORDS = f"{ROOT}/on-record-about-this-customer.txt"
MOST_OTHER_RECORDS, LONGEST_FILE = 1000, 64 * 1024
LONGEST_PATH, DEEPEST_PATH = 500, 10
_FORBIDDEN_IN_NAME = re.compile(r"[/\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class CommandFailed(Exception):
    """Its message is for the model."""


def _canonical(path: str) -> str:
    path = unicodedata.normalize("NFC", path)
    if len(path) > LONGEST_PATH:
        raise ValueError(f"a path has at most {LONGEST_PATH} characters")
    if not f"{path}/".startswith(f"{ROOT}/"):
        raise ValueError(f"a path must be under {ROOT}")
    names = [name for name in path.split("/") if name]
    if len(names) > DEEPEST_PATH:
        raise ValueError(f"a path has at most {DEEPEST_PATH} levels")
    for name in names:
        # Nothing here decodes a path, but whatever exports these files to a disk might.
        plain = name
        while (decoded := unicodedata.normalize("NFKC", unquote(plain))) != plain:
            plain = decoded
        if not plain.strip(". ") or name != name.strip() or _FORBIDDEN_IN_NAME.search(plain):
            raise ValueError(f"a path must stay under {ROOT}, with plain names: no `..`, backslash or outer space")
    return "/" + "/".join(names)


def _changeable(path: str) -> str:
    if f"{path}/".startswith(f"{OTHER_RECORDS}/"):
        raise ValueError(f"{OTHER_RECORDS} is read-only, since it shows what others wrote; use a file of your own")
    return path


def _lines_asked_for(sent: Any) -> Any:
    """The SDK's own backend shows the whole file for anything but two numbers. Models also send the pair as text."""
    numbers = re.findall(r"-?[0-9]+", sent) if isinstance(sent, str) else sent
    return None if isinstance(numbers, list | tuple) and len(numbers) != 2 else numbers


PathToView = Annotated[str, pydantic.AfterValidator(_canonical)]
Path = Annotated[PathToView, pydantic.AfterValidator(_changeable)]


@dataclass(frozen=True)
class Files:
    caller: Caller
    ttl: timedelta | None

    def file(self, path: str) -> Steps[Record | None]:
        return _slots.current(self.caller, None, path)

    def existing_file(self, path: str) -> Steps[Record]:
        record = yield from self.file(path)
        if record is None:
            raise CommandFailed(f"There is no file {path}. View {ROOT} to see what there is.")
        return record

    def inside(self, path: str, most: int | None = None) -> Steps[list[Record]]:
        return _slots.read(self.caller, under=f"{path}/", most=most)

    def other_records(self, most: int) -> Steps[list[Record]]:
        return _slots.read(self.caller, outside=f"{ROOT}/", most=most)

    def all_at(self, path: str) -> Steps[list[Record]]:
        """The file, or all that the directory holds, if the model may take them away."""
        record = yield from self.file(path)
        records = [record] if record else (yield from self.inside(path))
        if protected := next(filter(_slots.is_vouched_for, records), None):
            raise CommandFailed(f"Nothing changed: staff vouched for {protected.key}, so it stays where it is.")
        return records

    def check_free(self, path: str) -> Steps[None]:
        if path == ROOT or (yield from self.file(path)) or (yield from self.inside(path, most=1)):
            raise CommandFailed(f"{path} already exists. Edit it, delete it first, or use another path.")
        while (path := path.rpartition("/")[0]) != ROOT:
            if (yield from self.file(path)):
                raise CommandFailed(f"{path} is a file, so nothing can be inside it.")

    def new_end(self, old: Record | None = None) -> datetime | None:
        return datetime.now(UTC) + self.ttl if self.ttl else old.valid_until if old else None

    def save(self, path: str, content: str, end: datetime | None, old: Record | None = None) -> Steps[Written]:
        is_blank = not content.strip()  # a record's text cannot be
        return _slots.swap(
            self.caller,
            old.id if old else None,
            None if is_blank else content,
            value=content if is_blank else None,
            category="observation",
            authority="model",
            source=(SOURCE_SYSTEM, str(uuid.uuid4())),
            key=path,
            metadata={"format": 1},
            valid_until=end,
        )

    def move(self, record: Record, path: str) -> Steps[None]:
        """The copy comes first, so that a failure between the two steps loses nothing."""
        copy = yield from self.save(path, content_of(record), record.valid_until)
        try:
            yield from _slots.remove(self.caller, str(record.key), expected=record.id)
        except ApiError as error:
            if error.status < 500:  # the old file has certainly stayed
                with suppress(MemoryAdminError):
                    yield from forget(self.caller, copy.id)
            raise

    def clear(self) -> Steps[str]:
        kept = 0
        for record in (yield from self.inside(ROOT)):
            try:
                yield from _slots.remove(self.caller, str(record.key))
            except ApiError as error:
                if error.code != "protected_record":
                    raise
                kept += 1
        return f"Memory cleared, but for files that staff vouched for: {kept}" if kept else "All memory cleared"


def content_of(record: Record) -> str:
    if not _slots.says_only_its_value(record):
        return record.text
    return record.value if isinstance(record.value, str) else to_json(record.value)


def _lines_of(others: list[Record]) -> list[str]:
    """Whole records only, and first those that staff or a system vouched for."""
    lines, room = [], LONGEST_FILE
    for line in map(line_of, sorted(others[:MOST_OTHER_RECORDS], key=_slots.is_vouched_for, reverse=True)):
        if len(line) <= room:
            lines.append(line)
            room -= len(line)
    return [f"{HEADING} This file is read-only.", *lines, *(["More did not fit."] if len(lines) < len(others) else [])]


class View(pydantic.BaseModel):
    command: Literal["view"]
    path: PathToView
    view_range: Annotated[tuple[int, int] | None, pydantic.BeforeValidator(_lines_asked_for)] = None

    def run(self, files: Files) -> Steps[str]:
        if self.path == OTHER_RECORDS:
            return self._shown(_lines_of((yield from files.other_records(MOST_OTHER_RECORDS + 1))))
        record = None if self.path == ROOT else (yield from files.file(self.path))
        if record is None:
            listing = self._listing((yield from files.inside(self.path)))
            # Without its size: to read every record at each run's start would keep them all from going idle.
            has_others = self.path == ROOT and (yield from files.other_records(1))
            return f"{listing}\n-\t{OTHER_RECORDS}" if has_others else listing
        pending = "\nA change to this file waits for staff to review it." if record.change_pending else ""
        return self._shown(content_of(record).split("\n")) + pending

    def _shown(self, lines: list[str]) -> str:
        first, last = self.view_range or (1, -1)
        first, last = max(first, 1), len(lines) if last == -1 else last
        if first > min(last, len(lines)):
            raise CommandFailed(f"view_range must lie within [1, {len(lines)}]; -1 means the last line.")
        return f"Here's the content of {self.path} with line numbers:\n{_numbered(lines, first, last)}"

    def _listing(self, records: list[Record]) -> str:
        if not records and self.path != ROOT:
            raise CommandFailed(f"The path {self.path} does not exist. View {ROOT} to see what there is.")
        sizes = Counter({self.path: 0})
        for record in records:
            names = str(record.key).removeprefix(f"{self.path}/").split("/")
            size = len(content_of(record).encode())
            sizes[self.path] += size
            for depth in range(1, min(len(names), 2) + 1):
                sizes["/".join([self.path, *names[:depth]]) + ("/" if depth < len(names) else "")] += size
        rows = [
            f"{f'{size}B' if size < 1024 else f'{size / 1024:.1f}K'}\t{path}" for path, size in sorted(sizes.items())
        ]
        return "\n".join([f"Here're the files and directories up to 2 levels deep in {self.path}:", *rows])


class Create(pydantic.BaseModel):
    command: Literal["create"]
    path: Path
    file_text: str

    def run(self, files: Files) -> Steps[str]:
        yield from files.check_free(self.path)
        yield from files.save(self.path, self.file_text, files.new_end())
        return f"File created successfully at: {self.path}"


class Replace(pydantic.BaseModel):
    command: Literal["str_replace"]
    path: Path
    old_str: str = pydantic.Field(min_length=1)
    new_str: str

    @pydantic.model_validator(mode="before")
    @classmethod
    def _deleting_by_default(cls, sent: dict[str, Any]) -> dict[str, Any]:
        """Unless the new text may have come under another name."""
        has_other_text = any(part and name.endswith(("text", "string", "content")) for name, part in sent.items())
        return sent | {"new_str": ""} if sent.get("new_str") is None and not has_other_text else sent

    def run(self, files: Files) -> Steps[str]:
        old = yield from files.existing_file(self.path)
        content = content_of(old)
        start = content.find(self.old_str)
        if start < 0:
            raise CommandFailed(f"Nothing was replaced: old_str does not appear verbatim in {self.path}.")
        line, last = (content.count("\n", 0, each) + 1 for each in (start, content.rfind(self.old_str)))
        if content.find(self.old_str, start + 1) >= 0:
            raise CommandFailed(
                f"Nothing was replaced: old_str appears more than once, from line {line} to line {last}. "
                "Give more of the text around it."
            )
        content = content.replace(self.old_str, self.new_str)
        yield from files.save(self.path, content, files.new_end(old), old)
        around = _numbered(content.split("\n"), max(line - 2, 1), line + self.new_str.count("\n") + 2)
        return f"The memory file has been edited. It now reads:\n{around}"


class Insert(pydantic.BaseModel):
    command: Literal["insert"]
    path: Path
    insert_line: int
    insert_text: str

    def run(self, files: Files) -> Steps[str]:
        old = yield from files.existing_file(self.path)
        content = content_of(old)
        lines = content.removesuffix("\n").split("\n") if content else []
        if not 0 <= self.insert_line <= len(lines):
            raise CommandFailed(f"insert_line must lie within [0, {len(lines)}].")
        lines.insert(self.insert_line, self.insert_text.rstrip("\n"))
        yield from files.save(self.path, "\n".join(lines) + "\n", files.new_end(old), old)
        return f"The file {self.path} has been edited."


class Delete(pydantic.BaseModel):
    command: Literal["delete"]
    path: Path

    def run(self, files: Files) -> Steps[str]:
        if self.path == ROOT:
            raise CommandFailed(f"{ROOT} itself cannot be deleted. Delete what is in it.")
        records = yield from files.all_at(self.path)
        yield from _each(self.path, "deleted", [_slots.remove(files.caller, str(each.key)) for each in records])
        return f"Successfully deleted {self.path}"


class Rename(pydantic.BaseModel):
    command: Literal["rename"]
    old_path: Path
    new_path: Path

    def run(self, files: Files) -> Steps[str]:
        if self.new_path.startswith(f"{self.old_path}/"):
            raise CommandFailed(f"{self.old_path} cannot be moved into itself.")
        records = yield from files.all_at(self.old_path)
        yield from files.check_free(self.new_path)
        try:
            paths = [_canonical(self.new_path + str(each.key).removeprefix(self.old_path)) for each in records]
        except ValueError as error:
            raise CommandFailed(f"Nothing was moved: {error}.") from None
        yield from _each(self.old_path, "moved", list(map(files.move, records, paths)))
        return f"Successfully renamed {self.old_path} to {self.new_path}"


_COMMAND: pydantic.TypeAdapter[View | Create | Replace | Insert | Delete | Rename] = pydantic.TypeAdapter(
    Annotated[View | Create | Replace | Insert | Delete | Rename, pydantic.Field(discriminator="command")]
)


def execute(files: Files, sent: Any) -> Steps[str]:
    try:
        return (yield from _COMMAND.validate_python(sent).run(files))
    except (MemoryAdminError, pydantic.ValidationError) as error:
        raise CommandFailed(advice(error)) from error


def _each(path: str, verb: str, changes: list[Steps[Any]]) -> Steps[None]:
    """A directory changes one file at a time, so a failure says how far it came."""
    if not changes:
        raise CommandFailed(f"The path {path} does not exist.")
    for done, change in enumerate(changes):
        try:
            yield from change
        except MemoryAdminError as error:
            if not done:
                raise
            raise CommandFailed(f"Only {done} of {len(changes)} files were {verb}. {advice(error)}") from error


def _numbered(lines: list[str], first: int, last: int) -> str:
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines[first - 1 : last], first))
