"""Which column of a file holds which field of a record."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from records.errors import Invalid
from records.normal_forms import normalise

# Each field's other spellings. A column under the field's own name beats them, and an earlier one beats a later one.
FIELDS: dict[str, str] = {
    "customer": "customer_id customer_no customer_number customer_ref client_id user_id account_id client user",
    "text": "memory memory_text content fact note notes observation",
    "category": "memory_category memory_type",
    "authority": "",
    "key": "",
    "value": "",
    "case": "case_id",
    "purpose": "",
    "valid_from": "valid_at valid_since effective_from start_date starts_at from start date",
    "valid_until": "valid_to valid_till invalid_at effective_to end_date ends_at expires_at expiration_date "
    "expiry_date expires expiry until end",
    "last_day": "",
    "created_at": "created created_on date_created creation_date timestamp",
    "updated_at": "updated updated_on modified_at last_modified",
    "source_system": "source",
    "source_ref": "source_reference source_id",
    "source_version": "",
    "source_excerpt": "excerpt",
    "confidence": "",
    "schema_version": "",
    "sensitive": "",
    "metadata": "",
}
DATE_FIELDS = ("valid_from", "valid_until", "last_day", "created_at", "updated_at")
# What a download of refused rows adds, so that it can be put right and imported.
REFUSAL_COLUMNS = ("refused_row", "refused_because")


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """A name without its case, spacing, punctuation or a remark in brackets: `Valid from (UTC)` is `validfrom`."""
    name = normalise("NFKC", name)
    return re.sub(r"[\W_]", "", re.sub(r"(?<=.)[(\[].*[)\]]", "", name).casefold())


_SPELLINGS = {
    plain(spelling): (field, rank)
    for field, others in FIELDS.items()
    for rank, spelling in enumerate([field, *others.split()])
}


def count_known(names: Iterable[str], chosen: Mapping[str, str]) -> int:
    known = _SPELLINGS.keys() | {plain(name) for name in chosen}
    return len({plain(name) for name in names if len(name) < 100} & known)


def names_a_text(names: Iterable[str]) -> bool:
    return any(_SPELLINGS.get(plain(name), ("",))[0] == "text" for name in names)


def match_columns(names: Iterable[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Each column's field. One without a field is left out, unless it was chosen as metadata: agents get that."""
    by_plain_name = {plain(name): target for name, target in chosen.items()}
    targets: dict[str, str] = {}
    best: dict[str, tuple[int, str]] = {}
    for name in names:
        target = chosen.get(name) or by_plain_name.get(plain(name))
        target, rank = (target, -1) if target else _SPELLINGS.get(plain(name), ("ignore", 0))
        if name in REFUSAL_COLUMNS or target in ("metadata", "ignore"):
            targets[name] = "ignore" if name in REFUSAL_COLUMNS else target
            continue
        targets[name] = "ignore"
        if target in best and best[target][0] == rank:
            raise Invalid(
                f"The columns “{best[target][1]}” and “{name}” both stand for {target}. Rename or ignore one.",
                code="ambiguous_columns",
            )
        best[target] = min(best.get(target, (rank, name)), (rank, name))
    return targets | {name: target for target, (_, name) in best.items()}


def require_columns(targets: Mapping[str, str], chosen: Mapping[str, str], *, has_customer: bool) -> None:
    found = f"The columns are: {', '.join(f'“{name[:40]}”' for name in list(targets)[:20]) or 'none'}."
    for name in chosen:
        if plain(name) not in map(plain, targets):
            raise Invalid(f"The file has no column “{name}”. {found}", code="missing_column")
    for field, others in (("customer", ()), ("text", ("value",))):
        if not {field, *others} & set(targets.values()) and not (field == "customer" and has_customer):
            raise Invalid(
                f"No column holds the {field}. {found} Name one “{field}”, or match it (--column NAME={field}).",
                code="missing_column",
            )
