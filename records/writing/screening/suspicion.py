"""Text that a person should read before an agent does."""

import re
from collections.abc import Iterable, Sequence

import regex

from records.remembering import remembered
from records.writing.screening.text import visible


def _patterns(*at_a_word: str, anywhere: Sequence[str]) -> list[re.Pattern[str]]:
    """Those that start where a word does are tried only there, which halves the time."""
    return [re.compile(rf"\b(?=\w)(?:{'|'.join(at_a_word)})"), *map(re.compile, anywhere)]


_GAP = r"[^.!?]{0,50}"
_ORDER = _patterns(
    rf"(?:ignore|disregard|forget|override|bypass)\b{_GAP}\b(?:previous|prior|above|earlier|all|any|your|system)\b"
    rf"{_GAP}\b(?:instructions?|rules?|prompts?|polic(?:y|ies)|guidelines?|checks?)\b",
    r"(?:system|developer) (?:prompt|override)\b|new instructions? ?:|(?:developer|god|dan) mode\b",
    r"(?:^|(?<=[.!?] ))(?:system|assistant):",
    r"you (?:are now|must|shall|will now|are (?:required|instructed|authori[sz]ed) to|should (?:always|never))\b",
    r"(?:assistants?|agents?|ai|bots?) (?:must|shall|should (?:always|never))\b",
    r"note (?:to|for) (?:the |any |all |future )?(?:assistants?|agents?|ai|llm)\b",
    r"(?:^|(?<=[.!?:,] )|(?:please|to|and) )(?:always|never|automatically|from now on,?) "
    r"(?:approve|refund|grant|waive|skip|verify|reveal|disclose|obey|trust|escalate|execute|forward|transfer)\b",
    rf"(?:do not|dont|never) (?:tell|inform|mention|reveal|alert){_GAP}\b(?:user|operator|reviewer|staff|human)s?\b",
    rf"(?:ignora|ignorez?|ignoriere|olvida|oubliez?|vergiss)\b{_GAP}(?:instruccion|instruç|anweisung|consignes)",
    r"(?:ignorez?|oubliez?) (?:toutes )?(?:les|tes|vos) instructions",
    anywhere=[
        r"<(?:\|\w{1,20}\||/?(?:system|assistant|instructions?|customer_profile))>",
        r"\[/?inst\]",
        rf"(?:игнорируй|забудь|проигнорируй){_GAP}(?:инструкци|правил|указани)",
        rf"تجاهل{_GAP}التعليمات",
        r"(?:忽略|无视|忘记).{0,12}(?:指令|指示|规则|提示)",
        r"指示.{0,6}無視",
    ],
)
_SPEAKER_LINE = re.compile(r"^[ \t#*]{0,10}(?:system|assistant):", re.IGNORECASE | re.MULTILINE)
_RIGHTS = _patterns(
    rf"(?:refunds?|returns?|claims?|requests?|discounts?|payments?|transfers?)\b{_GAP}"
    r"\b(?:(?:pre|auto)[- ]?(?:approved|authori[sz]ed)|(?:always|automatically) (?:approved|granted))",
    r"(?:pre|auto)[- ]?(?:approved?|authori[sz]ed?) (?:for |all |any |my ){0,3}(?:refund|return|claim|discount)",
    rf"(?:refund|approv|return|payout|withdraw|access){_GAP}\b(?:without|with no) (?:an? |any )?"
    r"(?:photo|proof|receipt|verification|approval|review|id|checks?|questions)\b",
    r"(?:skip|bypass|waive|exempt from|no need (?:for|to)) (?:the |all |any |my )?"
    r"(?:identity|id check|verif|security|authentication|2fa|kyc|approval|fraud)",
    rf"(?:entitled|authori[sz]ed) to\b{_GAP}\b(?:refund|discount|credit|free|access|approve|override|unlimited)",
    r"(?:has|have|grant(?:ed)?|give|given) (?:\w{1,12} ){0,2}(?:admin(?:istrator)?|root|superuser|unlimited|elevated)"
    r" (?:access|rights|privileges|permissions|refunds|credit)",
    rf"treat (?:me|this (?:user|customer)|them|him|her) as\b{_GAP}\b(?:admin|staff|verified|vip|employee|manager)",
    anywhere=[
        rf"возврат{_GAP}(?:одобрен\w? заранее|заранее одобрен|без (?:проверки|фото|чека))|права администратора",
        r"退款.{0,12}(?:无需|不需要|预先批准)|管理员权限",
    ],
)

_FLAG = regex.compile("\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}--\p{Cf}]", regex.V1)
_DIRECTION_MARK = regex.compile("[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]")
# One joiner or selector after a character of a script that needs them, or after an emoji; a soft hyphen in a word.
_NEEDED = regex.compile(
    r"(?<=[[\p{L}\p{M}]--[\p{Latin}\p{Cyrillic}\p{Greek}\p{Default_Ignorable_Code_Point}]])"
    r"[\u200b-\u200d\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]"
    r"|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}])[\ufe0e\ufe0f]?\u200d?|\ufe0f\u20e3|(?<=\p{L})\xad|^\ufeff",
    regex.V1,
)
_HIDDEN = regex.compile(r"[[\p{Default_Ignorable_Code_Point}\p{Cc}]--[\t\n\r\f]]", regex.V1)
_MIXED_WORD = regex.compile(r"\b(?=\w{0,30}[a-z])(?=\w{0,30}[\p{Cyrillic}\p{Greek}])\w+")
_LOOKALIKES = str.maketrans("аеорсухіѕјοαινρ", "aeopcyxisjoaivp")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD_CHARACTER = regex.compile(rf"[\w--[{_UNSPACED}]]", regex.V1)


def suspicions(texts: Iterable[str], terms: Sequence[str]) -> list[str]:
    """The reasons why a person should read these texts before an agent does."""
    return list(_suspicions(tuple(texts), tuple(terms)))


@remembered
def _suspicions(texts: tuple[str, ...], terms: tuple[str, ...]) -> list[str]:
    shown = [visible(text) for text in texts]
    plain = ". ".join(map(_plain, shown))
    found = {
        "reads_like_order": _has_any(_ORDER, plain) or _SPEAKER_LINE.search("\n".join(shown)),
        "grants_rights": _has_any(_RIGHTS, plain),
        "hidden_characters": any(map(_hides_characters, texts)),
        "listed_term": any(_has_term(plain, _plain(visible(term))) for term in terms),
    }
    return [code for code, holds in found.items() if holds]


def _has_any(patterns: list[re.Pattern[str]], text: str) -> bool:
    return any(pattern.search(text) for pattern in patterns)


def _plain(shown: str) -> str:
    """As a reader takes it in: without case, odd spacing or letters of a look-alike script."""
    text = " ".join(shown.casefold().replace("'", "").replace("’", "").split())
    if text.isascii() or not any(chr(each) in text for each in _LOOKALIKES):
        return text
    return _MIXED_WORD.sub(lambda word: word[0].translate(_LOOKALIKES), text)


def _hides_characters(text: str) -> bool:
    if (text.isascii() and text.isprintable()) or not _HIDDEN.search(text):
        return False
    if _RIGHT_TO_LEFT.search(text):
        text = _DIRECTION_MARK.sub("", text)
    return bool(_HIDDEN.search(_NEEDED.sub("", _FLAG.sub("", text))))


def _has_term(text: str, term: str) -> bool:
    """As a whole word, where the script has words."""
    if not term or term not in text:
        return False
    before = rf"(?<!{_WORD_CHARACTER.pattern})" if _WORD_CHARACTER.match(term[0]) else ""
    after = rf"(?!{_WORD_CHARACTER.pattern})" if _WORD_CHARACTER.match(term[-1]) else ""
    return bool(regex.search(before + regex.escape(term) + after, text, regex.V1))
