"""When two free texts are the same words. Word order, numbers, signs and negations always count.

Stored fingerprints are made from this form, so a change to it needs a migration that works them out again.
"""

import re
import unicodedata

import regex

from records.content import comparable_text
from records.remembering import remembered

# Only width: NFKC would also make 10² the same as 102.
_USUAL_WIDTH = {
    code: chr(int(parts[1], 16))
    for code in range(0xFF00, 0xFFF0)
    if (parts := unicodedata.decomposition(chr(code)).split())
}
_CLOSING = regex.compile(r"[\p{Terminal_Punctuation}… ]*", regex.REVERSE)
_SUBJECT = re.compile(
    r"(?:(?:the )?(?:user|customer)|клиент|пользователь|мизоҷ|корбар|مشتری|کاربر|العميل|المستخدم"
    r"|(?:der )?(?:kunde|nutzer|benutzer)|(?:el )?(?:cliente|usuario)|le client|l['’]utilisateur)"
    # "User id 7" and "Customer id 7" are about two things.
    r"(?::? (?!(?:id|no|number|name|account|service|support|manual|guide)\b)|(?=['’]s ))"
)
_UNSPACED = "\u3001\u3002\u3040-\u30ff\u3400-\u9fff"
# Between digits a space counts: "1, 500" is not "1,500".
_IDLE_SPACE = re.compile(rf" (?:(?=[,;!?{_UNSPACED}])|(?<=[{_UNSPACED}] )|(?<=[,;] )(?!\d)|(?<=\D[,;] ))")


@remembered
def same_words(text: str) -> str:
    """The text without case, spacing, width, closing punctuation and a leading "User" or "The customer"."""
    whole = comparable_text(text if text.isascii() else text.translate(_USUAL_WIDTH))
    whole = whole.replace("i\u0307", "i")  # what folding makes of a Turkish İ
    subject = _SUBJECT.match(whole)
    words = whole[subject.end() if subject else 0 : _CLOSING.match(whole).start()]
    return _IDLE_SPACE.sub("", words) or whole
