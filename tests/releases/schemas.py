"""A JSON Schema as a flat list of members, the same whichever library wrote it."""

import json

from tests.releases.snapshot import LOWER_LIMITS, UPPER_LIMITS

JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
EVERY_TYPE = {"string", "boolean", "number", "array", "object"}


def members_of(schema, document=None, *, takes):
    """`source.ref` is a field of a field, `records[]` an item, `counts.*` any member, and `.` the whole."""
    found = {}

    def visit(path, schemas, required, depth):
        forms = [form for schema in schemas for form in _forms(schema, document or root)]
        found[path or "."] = _traits(forms, takes) | ({"required": ""} if required else {})
        if depth == 8:  # a schema may refer to itself
            return
        objects = [form for form in forms if "properties" in form]
        for name in {name for form in objects for name in form["properties"]}:
            parts = [form["properties"][name] for form in objects if name in form["properties"]]
            always = all(name in form.get("required", ()) for form in objects)
            visit(f"{path}.{name}".lstrip("."), parts, always, depth + 1)
        for keyword, suffix in (("items", "[]"), ("additionalProperties", ".*")):
            parts = [form[keyword] for form in forms if isinstance(form.get(keyword), dict)]
            if any(_traits(_forms(part, document or root), takes) for part in parts):
                visit(path + suffix, parts, False, depth + 1)

    root = schema
    visit("", [schema], False, 0)
    return found


def _forms(schema, document):
    """The plain schemas of which a value has to fit one."""
    rest = {name: part for name, part in schema.items() if name not in ("$ref", "allOf", "anyOf", "oneOf")}
    forms = [rest]
    choices = [[part] for part in schema.get("allOf", ())]
    choices += [schema[name] for name in ("anyOf", "oneOf") if name in schema]
    if "$ref" in schema:
        target = document
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        choices.append([target])
    for choice in choices:
        forms = [_both(each, form) for form in forms for part in choice for each in _forms(part, document)]
    return forms


def _both(one, other):
    both = one | other
    if "properties" in one and "properties" in other:
        both["properties"] = one["properties"] | other["properties"]
        both["required"] = [*one.get("required", ()), *other.get("required", ())]
    return both


def _values(form):
    return [form["const"]] if "const" in form else form.get("enum")


def _types(form):
    if "type" in form:
        return {form["type"]} if isinstance(form["type"], str) else set(form["type"])
    return {JSON_TYPES.get(type(value), "null") for value in _values(form) or ()} or EVERY_TYPE | {"null"}


def _traits(forms, takes):
    types = set().union(*map(_types, forms))
    traits = {} if types >= EVERY_TYPE else {"type": ",".join(sorted(types))}
    filled = [form for form in forms if _types(form) != {"null"}]
    if not filled:
        return traits
    if all(map(_values, filled)):
        traits["enum"] = ",".join(sorted({str(v) for form in filled for v in _values(form) if v is not None}))
    for name in ("format", "pattern", "multipleOf", "uniqueItems") if takes else ("format",):
        if len(rules := {str(form.get(name, "")) for form in filled}) == 1 and (rule := rules.pop()):
            traits[name] = rule
    if not takes:
        return traits
    for names, loosest in ((LOWER_LIMITS, min), (UPPER_LIMITS, max)):
        for name in names:
            if "enum" not in traits and all(name in form for form in filled):
                traits[name] = str(loosest(form[name] for form in filled)).removesuffix(".0")
    if all(form.get("additionalProperties") is False for form in filled):
        traits["closed"] = ""
    if (default := filled[0].get("default")) is not None:
        traits["default"] = default if isinstance(default, str) else json.dumps(default).removesuffix(".0")
    return traits
