"""A conversation with an SDK's objects in it, as JSON."""

from collections.abc import Iterable, Mapping
from typing import Any

# All that the server reads. The rest stays here: pictures and files, which may be megabytes, and tools' arguments.
_READ = ("role", "type", "content", "text", "refusal", "output", "audio", "transcript")


def as_plain_data(part: Any) -> Any:
    if hasattr(part, "model_dump"):  # both SDKs' objects are pydantic's, and iterate over their fields
        part = dict(part)
    if isinstance(part, Mapping):
        return {name: as_plain_data(part[name]) for name in _READ if name in part}
    if isinstance(part, Iterable) and not isinstance(part, str):
        return [as_plain_data(each) for each in part]
    return part
