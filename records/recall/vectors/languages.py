"""Whether a workspace would gain from the multilingual model."""

import regex
from django.conf import settings
from django.db.models.functions import Left

from records.models import Workspace

_NEWEST = 200
_MANY, _SHARE = 10, 0.2
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_ENGLISH = regex.compile("and|at|by|for|from|has|is|of|on|the|to|with")
# A letter that English lacks, or a short word of another language in Latin script.
_FOREIGN = regex.compile(
    ".*[^a-z].*|auf|das|dem|der|eine?n?|im|ist|mit|nicht|und|von|zu[mr]?"
    "|al|avec|che|con|del?|des|du|een|el|en|est?|et|het|il|las?|les?|los|niet|para|por|pour|que|uma?|un[ae]?|y"
    "|bir|ile|nie|untuk|ve|yang"
)


def needs_multilingual(workspace: Workspace) -> bool:
    """Many of its newest records are not English, and there is no model or only the English one."""
    if settings.EMBEDDINGS not in ("off", "local") or settings.EMBEDDINGS_MODEL:
        return False
    texts = workspace.records.order_by("-created_at").values_list(Left("text", 200), flat=True)[:_NEWEST]
    return sum(map(_is_foreign, texts)) >= max(_MANY, _SHARE * len(texts))


def _is_foreign(text: str) -> bool:
    """A guess. One foreign name in an English sentence does not count."""
    words = _WORD.findall(text.lower())
    foreign, english = (sum(bool(kind.fullmatch(word)) for word in words) for kind in (_FOREIGN, _ENGLISH))
    return foreign > english
