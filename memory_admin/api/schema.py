"""The OpenAPI document, made from the routes and their models."""

import inspect
import re
from collections.abc import Iterable
from typing import Any

from django.urls import URLPattern, URLResolver
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from memory_admin.api import idempotency, problems
from memory_admin.api.base import ApiView, Route
from memory_admin.api.inputs import Body
from memory_admin.api.shapes import Reply

Schema = dict[str, Any]

_INFO = {
    "title": "Memory Admin",
    "version": "1",
    "description": (
        "Write, recall, review and forget what agents remember about customers. "
        "Send a key or a token as `Authorization: Bearer SECRET`. "
        "Errors are RFC 9457 problem documents with a stable `code`."
    ),
}
_IDEMPOTENCY_KEY = {
    "in": "header",
    "name": idempotency.HEADER,
    "schema": {"type": "string", "minLength": 1, "maxLength": 255},
    "description": "A repeat with the same value and body gets the first outcome; another body gets 409.",
}
_PROBLEMS = {
    400: "Malformed input, an unknown field, or a value that fails its schema.",
    401: "No valid credential.",
    403: "The credential may not do this.",
    404: "Not there, or not in this credential's reach.",
    409: "It conflicts with what has happened since.",
    429: "Over the key's rate limit.",
    503: "The database did not answer. Try again.",
}
_PROBLEMS_WITH_A_BODY = {
    410: "The customer was erased.",
    413: "Past a limit on size.",
    415: "The body is not JSON.",
    422: "Refused by a rule.",
}


_PATH_PART = re.compile(r"<(\w+):(\w+)>")


class _Plainly(GenerateJsonSchema):
    """Without titles, and with choices and nulls stated in the field itself."""

    def normalize_name(self, name: str) -> str:
        return super().normalize_name(name).removesuffix("Reply")

    def generate_inner(self, schema: Any) -> Schema:
        if schema["type"] == "enum":
            return {"enum": [each.value for each in schema["members"]], "type": "string"}
        names = {"ge": "minimum", "le": "maximum", "anyOf": "oneOf"}
        return {names.get(name, name): part for name, part in super().generate_inner(schema).items()}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Schema:
        return self.generate_inner(schema["schema"]) if schema["default"] is None else super().default_schema(schema)

    def float_schema(self, schema: Any) -> Schema:
        return super().float_schema(schema) | {"format": "double"}

    def nullable_schema(self, schema: Any) -> Schema:
        return _or_null(self.generate_inner(schema["schema"]))

    def model_schema(self, schema: Any) -> Schema:
        described = super().model_schema(schema)
        del described["title"]
        if issubclass(schema["cls"], Reply):
            del described["additionalProperties"]  # a later version may add fields
        return described


class _WithNulls(_Plainly):
    def model_schema(self, schema: Any) -> Schema:
        described = super().model_schema(schema)
        if issubclass(schema["cls"], Body):
            for name in described["properties"].keys() - described.get("required", ()):
                described["properties"][name] = _or_null(described["properties"][name])
        return described


def _or_null(schema: Schema) -> Schema:
    if "$ref" in schema:
        return {"oneOf": [schema, {"type": "null"}]}
    types = [schema["type"]] if isinstance(schema.get("type"), str) else schema.get("type")
    if not types or "null" in types:
        return schema
    return schema | {"type": [*types, "null"]} | ({"enum": [*schema["enum"], None]} if "enum" in schema else {})


def json_schema_of(body: type[Body]) -> Schema:
    """The JSON Schema of a body, with optional fields as plain types."""
    return {"required": []} | body.model_json_schema(schema_generator=_Plainly)


def openapi_document(patterns: Iterable[URLPattern | URLResolver]) -> Schema:
    views: dict[str, Any] = {str(each.pattern): getattr(each.callback, "view_class", object) for each in patterns}
    routes = {path: view.routes() for path, view in views.items() if issubclass(view, ApiView)}
    models: list[Any] = [problems.ProblemReply]
    for methods in routes.values():
        models += [model for route in methods.values() for model in (route.body, *route.replies.values())]
    found, components = models_json_schema(
        [(model, "validation") for model in dict.fromkeys(models) if model not in (None, dict)],
        ref_template="#/components/schemas/{model}",
        schema_generator=_WithNulls,
    )
    schemas: dict[Any, Schema] = {model: schema for (model, _), schema in found.items()} | {dict: {"type": "object"}}
    return {
        "openapi": "3.1.0",
        "info": _INFO,
        "paths": {
            "/api/v1/" + _PATH_PART.sub(r"{\2}", path): {
                method.lower(): _operation(method, path, route, schemas) for method, route in methods.items()
            }
            for path, methods in routes.items()
        },
        "components": {
            "schemas": components["$defs"],
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(method: str, path: str, route: Route, schemas: dict[Any, Schema]) -> Schema:
    def content(model: Any, media_type: str = "application/json") -> Schema:
        return {"content": {media_type: {"schema": schemas[model]}}}

    responses = {
        str(status): content(reply) | {"description": ""} if reply else {"description": "No response body"}
        for status, reply in route.replies.items()
    }
    for status, meaning in sorted(
        (_PROBLEMS | _PROBLEMS_WITH_A_BODY if method in ("POST", "PUT") else _PROBLEMS).items()
    ):
        responses[str(status)] = content(problems.ProblemReply, problems.MEDIA_TYPE) | {"description": meaning}
    body = content(route.body) if route.body else {}
    if route.body and any(field.is_required() for field in route.body.model_fields.values()):
        body["required"] = True
    operation: Schema = {
        "operationId": "_".join([method.lower(), *re.findall(r"\w+", _PATH_PART.sub(r"\2", path))]),
        "summary": route.summary,
        "description": inspect.getdoc(route.handler),
        "tags": [path.partition("/")[0]],
        "parameters": _parameters(path, route),
        "requestBody": body,
        "security": None if route.is_public else [{"bearer": []}],
        "responses": responses,
    }
    return {name: part for name, part in operation.items() if part}


def _parameters(path: str, route: Route) -> list[Schema]:
    parameters: list[Schema] = [_IDEMPOTENCY_KEY] if route.is_change else []
    for converter, name in _PATH_PART.findall(path):
        schema = {"type": "string"} | ({"format": "uuid"} if converter == "uuid" else {})
        parameters.append({"in": "path", "name": name, "schema": schema, "required": True})
    query = json_schema_of(route.query or Body)
    for name, schema in query["properties"].items():
        parameter = {"in": "query", "name": name, "schema": schema}
        parameter |= {"description": schema.pop("description")} if "description" in schema else {}
        parameters.append(parameter | ({"required": True} if name in query["required"] else {}))
    return parameters
