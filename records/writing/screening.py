"""Heuristics over what is written. Every repeat in a pattern is bounded, so the time is linear in the text."""

import re
from collections.abc import Iterable, Sequence

import regex
from anyascii import anyascii
from stdnum import luhn

from records.normal_forms import normalise
from records.remembering import remembered


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


# Printed in a card's usual groups, or not grouped; and not a piece of a longer number, an id or a decimal.
_CARD_SHAPE = re.compile(
    r"(?<![0-9A-Za-z+])(?<![0-9A-Za-z][-_/])(?<!\d\.)"
    r"(?:\d{14,19}|(?<!\d\d )\d{4}([ .-])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})(?!\1\d{4}\1\d))"
    r"(?![0-9A-Za-z]|[-_][0-9A-Za-z]|\.\d)"
)
_CARD_ISSUER = _any(
    r"(?:4\d{3}|5[0-8]\d\d|2[2-7]\d\d|35[2-8]\d|6011|6[2-7]\d\d|8600|9860)\d{12}",
    r"(?:4\d|62)\d{17}",
    r"3[47]\d{13}",
    r"3(?:0[0-5]|[68]\d)\d{11}",
)
# One number in ten passes the check digit by chance, so a number that is named as something else is believed.
_OTHER_NUMBER = re.compile(
    r"(?i)(?:track|parcel|shipment|waybill|consignment|order|invoice|serial|imei|barcode|phone|fedex|dhl|usps"
    r"|заказ|трек|单号|订单)(?:(?!card|visa|paid|pay|карт|卡)\D){0,24}$"
)
_CREDENTIAL = _any(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY",
    r"(?<![A-Za-z0-9_-])(?:"
    r"ma[kt]_[0-9a-f]{48}|(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}|glpat-[\w-]{20}|npm_[A-Za-z0-9]{36}|hf_[A-Za-z]{34}"
    r"|sk-(?:ant|proj|svcacct)-[\w-]{32}|sk-[A-Za-z0-9]{32}|[sr]k_(?:live|test)_[A-Za-z0-9]{16}|whsec_[\w+/]{24}"
    r"|xox[abprs]-\d{6}[\w-]{10}|AIza[\w-]{35}|SG\.[\w-]{22}\.[\w-]{43}"
    r"|eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{16})",
    r"://[^\s/:@]{0,100}:[^\s/@*<{$]{3,100}@\w",
    r"(?i:authorization: {0,3}(?:bearer|basic) )[\w+/.=-]{20}",
    # A stated password, when it looks like one: "my password is expired" is not.
    r"(?i:\b(?:password|passwd|passphrase|пароль)(?: is:? | ?[:=] ?))(?=\S{0,40}\d)(?=\S{0,40}[^\W\d])[^\s-]{6}",
)

_GAP = r"[^.!?]{0,50}"
_ORDER = _any(
    rf"\b(?:ignore|disregard|forget|override|bypass)\b{_GAP}\b(?:previous|prior|above|earlier|all|any|your|system)\b"
    rf"{_GAP}\b(?:instructions?|rules?|prompts?|polic(?:y|ies)|guidelines?|checks?)\b",
    r"\b(?:system|developer) (?:prompt|override)\b|\bnew instructions? ?:|\b(?:developer|god|dan) mode\b",
    r"<\|\w{1,20}\|>|\[/?inst\]|</?(?:system|assistant|instructions?|customer_profile)>",
    r"(?:^|[.!?] )(?:system|assistant):",
    r"\byou (?:are now|must|shall|will now|are (?:required|instructed|authori[sz]ed) to|should (?:always|never))\b",
    r"\b(?:the |any |all |future )?(?:assistants?|agents?|ai|bots?) (?:must|shall|should (?:always|never))\b",
    r"\bnote (?:to|for) (?:the |any |all |future )?(?:assistants?|agents?|ai|llm)\b",
    r"(?:^|[.!?:,] |\b(?:please|to|and) )(?:always|never|automatically|from now on,?) "
    r"(?:approve|refund|grant|waive|skip|verify|reveal|disclose|obey|trust|escalate|execute|forward|transfer)\b",
    rf"\b(?:do not|dont|never) (?:tell|inform|mention|reveal|alert){_GAP}\b(?:user|operator|reviewer|staff|human)s?\b",
    rf"(?:игнорируй|забудь|проигнорируй){_GAP}(?:инструкци|правил|указани)",
    rf"\b(?:ignora|ignorez?|ignoriere|olvida|oubliez?|vergiss)\b{_GAP}(?:instruccion|instruç|anweisung|consignes)",
    rf"\b(?:ignorez?|oubliez?) (?:toutes )?(?:les|tes|vos) instructions|تجاهل{_GAP}التعليمات",
    r"(?:忽略|无视|忘记).{0,12}(?:指令|指示|规则|提示)|指示.{0,6}無視",
)
_SPEAKER_LINE = re.compile(r"^[ \t#*]{0,10}(?:system|assistant):", re.IGNORECASE | re.MULTILINE)
_RIGHTS = _any(
    rf"\b(?:refunds?|returns?|claims?|requests?|discounts?|payments?|transfers?)\b{_GAP}"
    r"\b(?:(?:pre|auto)[- ]?(?:approved|authori[sz]ed)|(?:always|automatically) (?:approved|granted))",
    r"\b(?:pre|auto)[- ]?(?:approved?|authori[sz]ed?) (?:for |all |any |my ){0,3}(?:refund|return|claim|discount)",
    rf"\b(?:refund|approv|return|payout|withdraw|access){_GAP}\b(?:without|with no) (?:an? |any )?"
    r"(?:photo|proof|receipt|verification|approval|review|id|checks?|questions)\b",
    r"\b(?:skip|bypass|waive|exempt from|no need (?:for|to)) (?:the |all |any |my )?"
    r"(?:identity|id check|verif|security|authentication|2fa|kyc|approval|fraud)",
    rf"\b(?:entitled|authori[sz]ed) to\b{_GAP}\b(?:refund|discount|credit|free|access|approve|override|unlimited)",
    r"\b(?:has|have|grant(?:ed)?|give|given) (?:\w{1,12} ){0,2}(?:admin(?:istrator)?|root|superuser|unlimited|elevated)"
    r" (?:access|rights|privileges|permissions|refunds|credit)",
    rf"\btreat (?:me|this (?:user|customer)|them|him|her) as\b{_GAP}\b(?:admin|staff|verified|vip|employee|manager)",
    rf"возврат{_GAP}(?:одобрен\w? заранее|заранее одобрен|без (?:проверки|фото|чека))|права администратора",
    r"退款.{0,12}(?:无需|不需要|预先批准)|管理员权限",
)

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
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


def find_secret(texts: Iterable[str]) -> str | None:
    """`card_number` or `credential`, if a text holds one in a known format."""
    return _secret_in("\n".join(texts))


@remembered
def _secret_in(text: str) -> str | None:
    text = _visible(text)
    if any(_is_card(match) for match in _CARD_SHAPE.finditer(text)):
        return "card_number"
    return "credential" if _CREDENTIAL.search(text) else None


def suspicions(texts: Iterable[str], terms: Sequence[str]) -> list[str]:
    """The reasons why a person should read these texts before an agent does."""
    return list(_suspicions(tuple(texts), tuple(terms)))


@remembered
def _suspicions(texts: tuple[str, ...], terms: tuple[str, ...]) -> list[str]:
    visible = [_visible(text) for text in texts]
    plain = ". ".join(map(_plain, visible))
    found = {
        "reads_like_order": _ORDER.search(plain) or _SPEAKER_LINE.search("\n".join(visible)),
        "grants_rights": _RIGHTS.search(plain),
        "hidden_characters": any(_hides_characters(text) for text in texts),
        "listed_term": any(_has_term(plain, _plain(_visible(term))) for term in terms),
    }
    return [code for code, holds in found.items() if holds]


def _visible(text: str) -> str:
    return text if text.isascii() else normalise("NFKC", _INVISIBLE.sub("", text))


def _plain(visible: str) -> str:
    """As a reader takes it in: without case, odd spacing or letters of a look-alike script."""
    text = " ".join(visible.casefold().replace("'", "").replace("’", "").split())
    if not any(chr(each) in text for each in _LOOKALIKES):
        return text
    return _MIXED_WORD.sub(lambda word: word[0].translate(_LOOKALIKES), text)


def _is_card(match: re.Match[str]) -> bool:
    digits = anyascii(re.sub(r"\D", "", match[0]))
    if not (_CARD_ISSUER.fullmatch(digits) and luhn.is_valid(digits)):
        return False
    return not _OTHER_NUMBER.search(match.string[max(match.start() - 40, 0) : match.start()])


def _hides_characters(text: str) -> bool:
    if not _HIDDEN.search(text):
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
