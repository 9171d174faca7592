"""Errors in words for a model, which cannot change its credential and should know what to do instead."""

import pydantic

from memory_admin_client._errors import ApiError, HeldForReview, MemoryAdminError

_WITHOUT_MEMORY = "Go on without memory, and do not call its tools again."
_FAILED = "Memory did not answer. Go on without it, and do not say that anything was saved or forgotten."
_BY_CODE = {
    "unauthenticated": f"There is no access to memory. {_WITHOUT_MEMORY}",
    "credential_revoked": f"Access to this customer's memory has ended. {_WITHOUT_MEMORY}",
    "credential_expired": f"Access to this customer's memory has expired. {_WITHOUT_MEMORY}",
    "customer_restricted": f"This customer's memory may not be used just now. {_WITHOUT_MEMORY}",
    "no_consent": "The customer has not agreed to memory for this purpose. Go on without saving.",
    "undeclared_purpose": "Nothing may be saved for this purpose. Go on without saving.",
    "customer_erased": f"The customer was erased. {_WITHOUT_MEMORY}",
    "case_closed": "This case is closed, so nothing more is saved for it. Go on without saving.",
    "not_found": "That memory is not there. Look again for the current one.",
    "not_current": "That memory has changed meanwhile. Read it again first.",
    "already_exists": "That name is taken. Read what is there, or use another name.",
    "quarantined": "That memory is withdrawn until staff have looked at it. Do not rely on it.",
    "protected_record": "Staff or a system vouched for that memory, so it stays. If it is wrong, propose a change.",
    "forgotten": "That was rejected or forgotten. Do not save it again.",
    "corrected": "That was corrected. Do not save it again.",
    "other_scope": "That memory holds beyond this case or purpose, so it stays. Go by the newer one.",
    "not_later": "`id` is the older memory, and `by` the newer one. Check their `since`.",
    "both_stand": "Staff decided that both memories hold. Leave them.",
    "too_many_records": "This customer's memory is full. Go on without saving.",
    "unexpected_reply": _FAILED,
}


def advice(error: MemoryAdminError | pydantic.ValidationError) -> str:
    if isinstance(error, pydantic.ValidationError):
        faults = [f"{'.'.join(map(str, each['loc']))[:60] or 'arguments'}: {each['msg']}." for each in error.errors()]
        return " ".join([*faults[:5], "Mend that, and call again."])
    if isinstance(error, HeldForReview):
        return f"{error} Do not save it again."
    if not isinstance(error, ApiError) or error.status >= 429:
        return _FAILED
    if error.code == "forbidden":
        return f"{error.detail} Do not try again; tell the customer that staff can help."
    return _BY_CODE.get(error.code, error.detail)
