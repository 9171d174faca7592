"""The form of a snapshot, and what counts as breaking it.

A snapshot has sections, such as `POST /recall takes`. Each names its members, and each member has traits:
`limit type=integer maximum=200`. What a section *takes* may only widen; what it *gives* or *has* may only grow.
"""

import shlex
from collections import defaultdict

UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
RULES = ("format", "pattern", "multipleOf", "uniqueItems", "closed", "required", "by-name-only", "by-position-only")


def as_text(sections):
    """Sections with the same members share one list."""
    titles_by_body = defaultdict(list)
    for title, members in sorted(sections.items()):
        lines = (" ".join([name, *map(_word, traits.items())]) for name, traits in sorted(members.items()))
        titles_by_body["".join(f"  {line}\n" for line in lines)].append(title)
    blocks = ("".join(f"{title}\n" for title in titles) + body for body, titles in titles_by_body.items())
    return "\n".join(blocks)


def _word(trait):
    name, value = trait
    return f"{name}={shlex.quote(value)}" if value else name


def from_text(text):
    sections = {}
    for block in text.split("\n\n"):
        lines = block.splitlines()
        rows = [shlex.split(line) for line in lines if line.startswith(" ")]
        members = {name: dict(word.partition("=")[::2] for word in words) for name, *words in rows}
        sections |= {line: members for line in lines if not line.startswith(" ")}
    return sections


def breaks(old, new):
    """Why each thing of `old` would fail a program, by a name such as `POST /recall takes: limit`."""
    found = {}
    for title, members in old.items():
        if title not in new:
            found[title] = "is gone"
            continue
        takes = title.endswith(" takes")
        for name, traits in members.items():
            if name not in new[title]:
                found[f"{title}: {name}"] = "is gone"
            elif causes := list((_narrowed if takes else _weakened)(traits, new[title][name])):
                found[f"{title}: {name}"] = ", ".join(causes)
        for name in new[title].keys() - members.keys():
            parent = name.rpartition(".")[0]
            if takes and "required" in new[title][name] and (not parent or parent in members):
                found[f"{title}: {name}"] = "is new and required"
    return found


def _set(traits, name):
    return set(traits[name].split(",")) if name in traits else set()


def _narrowed(old, new):
    for name in ("type", "enum"):  # without the trait, anything goes
        accepted = _set(new, name) | ({"integer"} if "number" in _set(new, name) else set())
        if name in new and (lost := _set(old, name) - accepted if name in old else {"other values"}):
            yield f"no longer takes {', '.join(sorted(lost))}"
    for names, sign in ((UPPER_LIMITS, 1), (LOWER_LIMITS, -1)):
        for name in names:
            if name in new and (name not in old or sign * float(new[name]) < sign * float(old[name])):
                yield f"has a tighter {name}, {new[name]}"
    yield from (f"is now {_word((name, new[name]))}" for name in RULES if name in new and new[name] != old.get(name))
    if "position" in old and old["position"] != new.get("position"):
        yield "has moved"
    if "default" in old and new.get("default", old["default"]) != old["default"]:
        yield f"now defaults to {new['default']}"
    if old.get("values") != new.get("values"):
        yield "takes another number of values"


def _weakened(old, new):
    for name, value in old.items():
        if name == "type":
            if _set(new, name) | {"null"} != _set(old, name) | {"null"} or _set(new, name) - _set(old, name):
                yield f"is now of type {new.get(name, 'any')}"
        elif name in ("enum", "is-a"):
            if name in new and (lost := _set(old, name) - _set(new, name)):
                yield f"has lost {', '.join(sorted(lost))}"
        elif new.get(name) != value:
            yield "may now be missing" if name == "required" else f"is no longer {_word((name, value))}"
