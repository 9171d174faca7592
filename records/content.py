"""How content is shown and compared."""

import json
from typing import Any

from records.normal_forms import normalise
from records.validation import to_json


def text_from_value(key: str, value: Any) -> str:
    shown = value if isinstance(value, str) and value.strip() else to_json(value)
    return f"{key}: {shown}" if key else shown


def comparable_text(text: str) -> str:
    """The text without the differences that do not change what it says."""
    return " ".join(normalise("NFC", text).casefold().split())


def comparable_value(value: Any) -> str:
    """Unlike `==`, tells `true` from `1`."""
    return json.dumps(value, sort_keys=True)
