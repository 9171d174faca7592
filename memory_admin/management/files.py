"""The files that commands read and write."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from records.errors import Invalid


def open_input(path: Path) -> IO[bytes]:
    if path.exists() and not path.is_file():
        raise Invalid(f"{path} is a folder or a pipe. Name a file: it is read more than once.")
    try:
        return path.open("rb")
    except OSError as error:
        raise Invalid(f"{path} cannot be opened: {error.strerror}.") from None


def chosen_columns(pairs: list[str]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        name, _, target = pair.rpartition("=")
        if not name:
            raise Invalid(f"--column takes NAME=FIELD, such as Notes=text, and not “{pair}”.")
        columns[name] = target
    return columns


def create_private(path: Path, mode: str, **options: Any) -> IO[Any]:
    """A new file that only its owner can read, since it will hold customers' data."""
    try:
        return open(path, "x" + mode, opener=lambda name, flags: os.open(name, flags, 0o600), **options)
    except OSError as error:
        raise Invalid(f"{path} cannot be created: {error.strerror}.") from None


def write_output(lines: Iterable[bytes], path: Path | None) -> None:
    """To standard output, or to a file that is there only if it is whole."""
    if path is None:
        try:
            sys.stdout.buffer.writelines(lines)
            sys.stdout.buffer.flush()
        except BrokenPipeError:  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        return
    file = create_private(path, "b")
    try:
        with file:
            file.writelines(lines)
    except BaseException:
        path.unlink()
        raise
