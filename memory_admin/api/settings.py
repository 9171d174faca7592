"""Settings for the REST API."""

REST_FRAMEWORK = {
    "DEFAULT_SCHEMA_CLASS": "memory_admin.api.schema.RouteSchema",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Memory Admin",
    "VERSION": "1",
    "DESCRIPTION": (
        "Write, recall, review and forget what agents remember about customers. "
        "Send a key or a token as `Authorization: Bearer SECRET`. "
        "Errors are RFC 9457 problem documents with a stable `code`."
    ),
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "APPEND_COMPONENTS": {"securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}},
    "SECURITY": [{"bearer": []}],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": ["memory_admin.api.schema.tidy"],
    "SORT_OPERATIONS": False,
}
