"""The MCP server: the tools, the profile as a resource, and a prompt on using memory."""

from collections.abc import Callable
from functools import cache
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from memory_admin.mcp import guidance
from memory_admin.mcp.calls import in_thread
from memory_admin.mcp.tools import SAVE, TOOLS, Tool
from records.actor import Actor
from records.errors import Problem
from records.recall.profile import read_profile

PROFILE = types.Resource(
    uri="memory://profile",
    name="profile",
    title="Customer profile",
    description="The short card of what is known for sure about this customer. Read it at the start of each run.",
    mime_type="text/plain",
)
PROMPT = types.Prompt(name="using_memory", title="Using memory", description="How to use this customer's memory well.")

Context = ServerRequestContext[Any, Any]


def build_server(actor_of: Callable[[Context], Actor]) -> Server[Any]:
    """`actor_of` says who is calling. It runs for each call, and may use the database."""

    async def as_caller(context: Context, work: Callable[[Actor], Any]) -> Any:
        try:
            return await in_thread(lambda: work(actor_of(context)))
        except Problem as problem:
            raise MCPError(types.INVALID_REQUEST, guidance.refusal(problem), {"code": problem.code}) from None

    async def list_tools(context: Context, _: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await as_caller(context, _tools_for))

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are: {', '.join(TOOLS)}.")
        try:
            reply = await as_caller(context, lambda actor: TOOLS[call.name].call(actor, call.arguments or {}))
        except MCPError as error:
            # A result, not a protocol error, so that it reaches the model.
            return types.CallToolResult(content=[types.TextContent(text=error.message)], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=reply)])

    async def list_resources(*_: Any) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[PROFILE])

    async def list_resource_templates(*_: Any) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(context: Context, asked: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        if asked.uri != PROFILE.uri:
            raise MCPError(types.INVALID_PARAMS, f"The only resource is {PROFILE.uri}.")
        text = await as_caller(context, lambda actor: read_profile(actor=actor).text)
        contents = types.TextResourceContents(uri=PROFILE.uri, mime_type=PROFILE.mime_type, text=text)
        # Never cached: a correction or an erasure has to show at the next read.
        return types.ReadResourceResult(contents=[contents], ttl_ms=0, cache_scope="private")

    async def list_prompts(*_: Any) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[PROMPT])

    async def get_prompt(context: Context, asked: types.GetPromptRequestParams) -> types.GetPromptResult:
        if asked.name != PROMPT.name:
            raise MCPError(types.INVALID_PARAMS, f"The only prompt is {PROMPT.name}.")
        content = types.TextContent(text=await as_caller(context, guidance.prompt))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    return Server(
        "memory-admin",
        title="Memory Admin",
        version="1",  # of the tools, like the REST API's
        instructions=guidance.INSTRUCTIONS,
        get_tool_input_schema=lambda name: _described(TOOLS[name]).input_schema if name in TOOLS else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_resource_templates,
        on_read_resource=read_resource,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


def _tools_for(actor: Actor) -> list[types.Tool]:
    tools = {tool: _described(tool) for tool in TOOLS.values() if actor.can(tool.needs)}
    # Many hosts never show the model a prompt, and a declared field's value is what gets accepted unread.
    if SAVE in tools and (fields := guidance.declared_fields(actor)):
        tools[SAVE] = tools[SAVE].model_copy(update={"description": f"{SAVE.description}\n{fields}"})
    return list(tools.values())


@cache
def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.only_reads, destructive_hint=tool.destroys, open_world_hint=False
        ),
    )
