"""How routes appear in the OpenAPI schema."""

import re
from typing import Any

from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse

from memory_admin.api import idempotency, problems
from memory_admin.api.strict import Body

IDEMPOTENCY_KEY = OpenApiParameter(
    idempotency.HEADER,
    {"type": "string", "minLength": 1, "maxLength": 255},
    OpenApiParameter.HEADER,
    description="A repeat with the same value and body gets the first outcome; another body gets 409.",
)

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


def problem_replies(*, has_body: bool) -> dict[Any, Any]:
    meanings = _PROBLEMS | _PROBLEMS_WITH_A_BODY if has_body else _PROBLEMS
    return {
        (status, problems.MEDIA_TYPE): OpenApiResponse(problems.ProblemSerializer, meaning)
        for status, meaning in sorted(meanings.items())
    }


class RouteSchema(AutoSchema):
    def get_operation_id(self) -> str:
        """`POST /records/{id}/approve` is `post_records_id_approve`."""
        return "_".join([self.method.lower(), *re.findall(r"\w+", self.path.removeprefix("/api/v1"))])

    def map_parsers(self) -> list[Any]:
        return ["application/json"]

    def _is_list_view(self, serializer: Any = None) -> bool:
        return False  # lists describe their own envelope


class ClosedObjects(OpenApiSerializerExtension):
    target_class = Body
    match_subclasses = True

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        described = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)
        return described | {"additionalProperties": False}


def tidy(result: Any, **_: Any) -> Any:
    """Drops the generator's own marks, and its "one of anything and null", which null would fail by matching both."""
    if isinstance(result, list):
        return [tidy(each) for each in result]
    if not isinstance(result, dict):
        return result
    return {
        name: tidy(part)
        for name, part in result.items()
        if name != "x-spec-enum-id" and (name, part) != ("oneOf", [{}, {"type": "null"}])
    }


def json_schema_of(body: type[Body]) -> dict[str, Any]:
    """The JSON Schema of a body that nests no other, with optional fields as plain types."""
    describer, fields = RouteSchema(), body._declared_fields
    return {
        "type": "object",
        "properties": {name: tidy(describer._map_serializer_field(field, "request")) for name, field in fields.items()},
        "required": [name for name, field in fields.items() if field.required],
        "additionalProperties": False,
    }
