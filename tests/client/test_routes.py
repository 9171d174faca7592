"""Each route of the API has a method in the client, or a reason to be left to `request`."""

import ast
import re
from pathlib import Path

import memory_admin_client
from tests.api.routes import operations

WITHOUT_A_METHOD = {
    "`list_all` gives these lists, and their filters": """
        GET /records, GET /customers, GET /erasures, GET /access-requests, GET /restrictions, GET /forget-requests""",
    "One item of what a list or another method returns": """
        GET /fields/{key}, GET /purposes/{name}, GET /restrictions/{id}, GET /access-requests/{id}""",
    "A workspace's rules are set up on the dashboard, or applied from a file": """
        DELETE /fields/{key}, DELETE /purposes/{name}, GET /purpose-rules, PUT /purpose-rules,
        GET /policies, POST /policies, POST /policies/preview, GET /policies/{id}, PUT /policies/{id},
        DELETE /policies/{id}, POST /policies/{id}/preview, GET /policies/{id}/removal-preview""",
    "The worker sweeps, and an officer oversees it on the dashboard": """
        GET /sweeps, POST /sweeps, GET /sweeps/health, GET /sweeps/{id}, GET /records/{id}/retention,
        GET /dispositions, POST /dispositions/delete, POST /dispositions/extend""",
    "A person handles an incident or a dispute on the dashboard": """
        GET /quarantines, POST /quarantines, POST /quarantines/preview, GET /quarantines/{id},
        POST /quarantines/{id}/reject, POST /quarantines/{id}/release,
        GET /holds, POST /holds, GET /holds/{id}, POST /holds/{id}/release,
        POST /records/{id}/confirm, POST /records/{id}/let-go, POST /records/{id}/restore, POST /cases/reopen""",
    "An officer decides on a request that leaves the usual path": """
        POST /access-requests/{id}/extend, POST /access-requests/{id}/reject, POST /forget-requests/{record}/decline,
        POST /erasures/find, POST /erasures/{id}/extend, POST /erasures/{id}/reject, POST /erasures/{id}/reinstate,
        POST /erasures/{id}/copies/retry, POST /erasures/{id}/copies/{name}/confirm""",
    "A small body and a reply that needs no model": """
        POST /customer-links, POST /customer-links/revoke, GET /receipt-key, GET /audit/verify""",
}


def called():
    """The routes that the client's functions name, with `{}` for each part that varies."""
    for file in Path(memory_admin_client.__file__).parent.rglob("*.py"):
        for function in (each for each in ast.parse(file.read_text()).body if isinstance(each, ast.FunctionDef)):
            words = {spelled(each) for each in ast.walk(function)}
            parts = {
                spelled(part) for each in ast.walk(function) if isinstance(each, ast.JoinedStr) for part in each.values
            }
            verbs = words & {"GET", "POST", "PUT", "DELETE"} or {"GET"}  # `list_all` names none
            yield from (f"{verb} {path}" for verb in verbs for path in words - parts if path.startswith("/"))


def spelled(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(map(spelled, node.values))
    return str(node.value) if isinstance(node, ast.Constant) else "{}"


def test_each_route_has_a_method_or_a_reason():
    methods = set(called())
    lacking = {name for name in operations() if re.sub(r"{\w+}", "{}", name) not in methods}
    assert lacking == {name.strip() for names in WITHOUT_A_METHOD.values() for name in names.split(",")}
