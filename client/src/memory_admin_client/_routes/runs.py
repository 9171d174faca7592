"""Runs, their outcomes, and the baseline."""

from collections.abc import Iterable
from typing import Literal

from memory_admin_client._models import Effect, Run
from memory_admin_client._steps import Caller, Steps, given, list_all, request


def report_outcome(caller: Caller, outcome: Literal["success", "failure"], *, wrong: Iterable[str] = ()) -> Steps[None]:
    """How this client's run ended. `wrong` has the ids of records that misled it. A repeat replaces the first."""
    if isinstance(wrong, str):
        raise TypeError("wrong is a list of ids.")
    body = given(customer=caller.customer, run=caller.run, outcome=outcome, wrong=list(wrong))
    yield from request(caller, "POST", "/runs/outcome", body)


def list_runs(caller: Caller) -> Steps[list[Run]]:
    """The customer's runs, the latest first; or this client's run alone, if it has one."""
    filters = given(customer=caller.customer, run=caller.run)
    return [Run(**each) for each in (yield from list_all(caller, "/runs", **filters))]


def get_baseline(caller: Caller, *, drawn_only: bool = False) -> Steps[Effect]:
    """For operators. How runs went with memory and without. `drawn_only` leaves out those whose arm was chosen."""
    return Effect(**(yield from request(caller, "GET", "/baseline", query={"drawn_only": drawn_only})))


def set_baseline(caller: Caller, share: float) -> Steps[Effect]:
    """For operators. The share of new runs, from 0 to 0.5, that are drawn to get no optional memory."""
    return Effect(**(yield from request(caller, "PUT", "/baseline", {"share": share})))
