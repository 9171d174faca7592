"""Whoever adds a kind of change has to say what a restore does about it."""

import ast
import re
import tomllib
from importlib import import_module
from pathlib import Path

from records.ledger.entry import NOTES
from records.ledger.replay import replayers
from records.models import AppliedEntry

ROOT = Path(__file__).parents[3]
DECLARED = tomllib.loads(Path(__file__).with_name("audit_actions.toml").read_text())
# Functions that hand their second argument on to `tx.audit`.
HELPERS = {"audit", "_audit", "changing_account", "changing_second_factor", "note_account_event"}


def calls():
    for path in (
        path for package in ("records", "retention", "memory_admin") for path in ROOT.glob(f"{package}/**/*.py")
    ):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call) and node.args:
                yield ".".join(path.relative_to(ROOT).with_suffix("").parts), node


def texts(module, node):
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.IfExp():
            return texts(module, node.body) + texts(module, node.orelse)
        case ast.JoinedStr(parts):
            return ["".join(part.value if isinstance(part, ast.Constant) else "*" for part in parts)]
        case ast.Name(name) if name.isupper():
            return [getattr(import_module(module), name)]
    return []  # handed on by a helper


def actions():
    found = {each for each in vars(import_module("memory_admin.accounts.sign_in")).values() if isinstance(each, str)}
    found = {each for each in found if re.fullmatch(r"member\.\w+", each)}
    for module, call in calls():
        if getattr(call.func, "attr", "") == "audit":
            found.update(texts(module, call.args[0]))
        elif ast.unparse(call.func).split(".")[-1] in HELPERS and len(call.args) > 1:
            subject = module.split(".")[1]
            found.update(each if "." in each else f"{subject}.{each}" for each in texts(module, call.args[1]))
    return found


def test_each_audit_action_is_replayed_or_has_a_reason_not_to_be():
    """Add a new one to audit_actions.toml."""
    excused = [action for listed in DECLARED["not_replayed"].values() for action in listed]
    assert sorted([*DECLARED["replayed"], *excused]) == sorted(actions())


def test_each_kind_of_step_that_is_noted_or_declared_can_be_replayed():
    noted = {
        kind
        for module, call in calls()
        if getattr(call.func, "attr", "") == "ledger"
        for kind in texts(module, call.args[0])
    }
    assert noted - set(NOTES) == replayers().keys()
    assert {kind for kinds in DECLARED["replayed"].values() for kind in kinds} == replayers().keys()
    assert max(map(len, noted)) <= AppliedEntry._meta.get_field("kind").max_length
