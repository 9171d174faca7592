"""Task state in JSON files, to keep beside the code that a task works on. No erasure reaches them."""

import json
import os
import shutil
import uuid
from pathlib import Path

from memory_admin_client._models import TaskState

FORMAT = 1


def save_state_file(path: str | os.PathLike[str], state: TaskState) -> None:
    """Replaces the file in one step: a reader, or a restart after a crash, finds the old state or the new one."""
    document = {"format": FORMAT, **state.model_dump()}
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, indent=2, sort_keys=True)
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("x", encoding="utf-8", newline="\n") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(f"{text}\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def load_state_file(path: str | os.PathLike[str]) -> TaskState:
    """The state as it was saved. As `expected`, it gives a conflict if the server's has moved on."""
    try:
        document = json.loads(Path(path).read_bytes())
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise ValueError(f"its `format` is not {FORMAT}")
        return TaskState.model_validate(document)
    except ValueError as error:
        raise ValueError(f"{path} is not a task state file: {error}") from error
