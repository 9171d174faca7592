"""The rules that a workspace has now, and how two sets of rules differ."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

from records.actor import Actor
from records.models import Workspace
from records.permissions import Permission
from records.writing.labels import actions
from records.writing.policy import grid
from retention.expiry.policies import Defaults, PolicyDraft
from retention.rules.file import LISTS, FieldRule, PurposeRule, Rules, as_table, schema_text


def rules_of(actor: Actor) -> Rules:
    """In an order that depends on nothing but the rules, so that files can be compared."""
    actor.require(Permission.INSPECT)
    workspace = Workspace.objects.get(pk=actor.workspace.id)
    policies = [PolicyDraft(**parts_of(PolicyDraft, each)) for each in workspace.policies.all()]
    return Rules(
        format=1,
        require_declared_purposes=workspace.require_declared_purposes,
        policies=sorted(policies, key=repr),
        purposes={
            each.name: PurposeRule(**parts_of(PurposeRule, each))
            for each in sorted(workspace.purposes.all(), key=lambda each: each.name)
        },
        fields={
            each.key: replace(FieldRule(**parts_of(FieldRule, each)), schema=schema_text(each.schema))
            for each in sorted(workspace.fields.all(), key=lambda each: each.key)
        },
        write_policy=grid(workspace.write_policy),
        sensitive=actions(workspace.sensitive_actions),
        default_periods=parts_of(Defaults, workspace),
    )


def parts_of(form: Any, row: Any) -> dict[str, Any]:
    return {part.name: getattr(row, part.name) for part in fields(form)}


def differences(before: Rules, after: Rules) -> list[str]:
    """A line for each entry that is added (+) or removed (-), and each setting that changes (~)."""
    old, new = _entries(before), _entries(after)
    lines = []
    for name in old | new:
        if name not in new:
            lines.append(f"- {name}")
        elif name not in old:
            lines.append(f"+ {name}: {', '.join(f'{part} = {_shown(value)}' for part, value in new[name].items())}")
        else:
            parts = ((part, old[name].get(part), new[name].get(part)) for part in old[name] | new[name])
            within = f"{name}." if name else ""
            lines += [f"~ {within}{part}: {_shown(was)} -> {_shown(now)}" for part, was, now in parts if was != now]
    return lines


def _entries(rules: Rules) -> dict[str, dict[str, Any]]:
    table = as_table(rules)
    return {
        "": {"require_declared_purposes": rules.require_declared_purposes},
        **{f"{kind}.{_shown(name)}": entry for kind in LISTS for name, entry in _named(table[kind])},
        **{f"write_policy.{category}": row for category, row in rules.write_policy.items()},
        "sensitive": rules.sensitive,
        "default_periods": rules.default_periods,
    }


def _named(entries: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(entries, dict):
        yield from entries.items()
        return
    seen: Counter[str] = Counter()
    for policy in entries:  # several may have one name
        seen[name := policy.pop("name")] += 1
        yield (name if seen[name] == 1 else f"{name} ({seen[name]})"), policy


def _shown(value: Any) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)
