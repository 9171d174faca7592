import json


def entry(kind, **settings):
    """The text of one entry of connectors.toml, named after its kind unless the settings say otherwise."""
    settings = {"kind": kind, "name": kind, "workspace": "northwind", **settings}
    return "[[connector]]\n" + "".join(f"{name} = {_toml(value)}\n" for name, value in settings.items())


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} = {_toml(part)}" for name, part in value.items()) + "}"
    return json.dumps(value, default=str, ensure_ascii=False)
