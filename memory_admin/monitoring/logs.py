"""Logs as JSON lines that hold no memory text and no customer id, whoever writes them.

An exception's message and a library's arguments may quote anything, so neither is ever written.
"""

import json
import logging
import sys
import threading
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from celery import current_task

OUR_PACKAGES = ("memory_admin", "records", "retention")
# These pass their values as arguments, so their wording is safe. Others paste values into it.
WORDING_IS_SAFE = ("celery", "django_celery_beat", "kombu", "uvicorn")

request_id: ContextVar[str] = ContextVar("request_id", default="")
logger = logging.getLogger(__name__)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            **_what_was_said(record),
        }
        if request_id.get():
            line["request_id"] = request_id.get()
        if current_task:
            line |= {"task": current_task.name, "task_id": current_task.request.id}
        if record.exc_info and record.exc_info[1]:
            line["errors"] = _chain_of(record.exc_info[1])
        return json.dumps(line)


def log_crashes() -> None:
    """For a long-running process: Python itself would print these with their messages."""
    logging.raiseExceptions = False  # a line that cannot be formatted would be printed with its values
    logging.captureWarnings(True)
    sys.excepthook = lambda _, error, __: logger.critical("The process failed.", exc_info=error)
    threading.excepthook = lambda crash: logger.critical("A thread failed.", exc_info=crash.exc_value)
    sys.unraisablehook = lambda crash: logger.error("A clean-up failed.", exc_info=crash.exc_value)


def _what_was_said(record: logging.LogRecord) -> dict[str, Any]:
    package = record.name.partition(".")[0]
    if package in OUR_PACKAGES:
        return {"message": record.getMessage(), **getattr(record, "fields", {})}
    is_safe = package in WORDING_IS_SAFE and isinstance(record.msg, str)
    return {"message": _without_values(record) if is_safe else "(withheld)", "at": f"{record.pathname}:{record.lineno}"}


def _without_values(record: logging.LogRecord) -> str:
    wording, values = record.msg.strip(), record.args
    # uvicorn pastes a whole traceback in when the application fails to start or stop.
    if "Traceback" in wording:
        return "(withheld)"
    if isinstance(values, tuple):
        return wording % tuple(map(_masked, values)) if values else wording
    return wording % {name: _masked(value) for name, value in (values or {}).items()}


def _masked(value: object) -> object:
    if isinstance(value, BaseException):
        return type(value).__name__
    return value if isinstance(value, int | float) else "*"


def _chain_of(last: BaseException) -> list[dict[str, Any]]:
    """The error and then its causes, each as its type and its frames."""
    chain: list[BaseException] = []
    error: BaseException | None = last
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return [
        {
            "type": f"{type(each).__module__}.{type(each).__qualname__}",
            "frames": [
                f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}"
                for frame, line in traceback.walk_tb(each.__traceback__)
            ],
        }
        for each in chain
    ]
