"""What the server says of its tools: the reviewer reads it, and edits are checked against it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from signoff._client.tool import ToolOptions
from signoff._mcp import messages
from signoff._mcp.messages import Ask, CutOff, Reply, part
from signoff._mcp.recent import Recent
from signoff._model import schema
from signoff._model.errors import Invalid

_MOST_PAGES = 1000


class Unlisted(Exception):
    """The server would not list its tools for this client, so it would not take a call either."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


@dataclass(frozen=True)
class Listing:
    """One entry of `tools/list`. It is empty for a tool that the server does not list."""

    entry: dict[str, Any]

    @property
    def hints(self) -> dict[str, bool]:
        """With the protocol's defaults, by which a tool that says nothing is destructive."""
        said = part(self.entry, "annotations")
        read_only = said.get("readOnlyHint") is True
        destructive = not read_only and said.get("destructiveHint") is not False
        return {"read_only": read_only, "destructive": destructive}

    @cached_property
    def options(self) -> ToolOptions:
        title = self.entry.get("title") or part(self.entry, "annotations").get("title")
        description = self.entry.get("description")
        return ToolOptions(
            title=title if isinstance(title, str) else None,
            description=description if isinstance(description, str) else None,
            parameters=self._schema("inputSchema"),
            returns=self._returns(),
            idempotent=self.hints["read_only"],
        )

    def accepts_output(self, value: Any) -> bool:
        try:
            schema.validate(value, self._schema("outputSchema") or {}, "The result")
        except Invalid:
            return False
        return True

    def _returns(self) -> dict[str, Any] | None:
        """The SDKs wrap what is not an object as `{"result": …}`. A person gives it bare."""
        whole = self._schema("outputSchema")
        fields = part(whole, "properties")
        if whole and list(fields) == ["result"] == whole.get("required"):
            definitions = {name: whole[name] for name in whole.keys() & {"$defs", "definitions"}}
            return part(fields, "result") | definitions
        return whole

    def _schema(self, name: str) -> dict[str, Any] | None:
        """A broken schema is not the caller's fault, so the tool is gated without one."""
        try:
            return schema.check_schema(self.entry[name], name)
        except (KeyError, Invalid):
            return None


UNLISTED = Listing({})


class Catalog:
    """The proxy asks before each call, as a server can be replaced with no word to its clients."""

    def __init__(self) -> None:
        self._known: Recent[str, Listing] = Recent(2000)

    async def tools(self, ask: Ask) -> dict[str, Listing]:
        try:
            entries = await _list(ask)
        except CutOff as cause:
            words = f"The MCP server did not list its tools: {cause}."
            failure = messages.error(None, messages.INTERNAL_ERROR, words)
            raise Unlisted(Reply(failure, 502)) from None
        return {name: self._listing(name, entry) for name, entry in entries.items()}

    def _listing(self, name: str, entry: dict[str, Any]) -> Listing:
        """Checking a schema takes longer than gating a call, so an unchanged one is kept."""
        known = self._known.get(name)
        if known is None or known.entry != entry:
            known = self._known[name] = Listing(entry)
        return known


async def _list(ask: Ask) -> dict[str, dict[str, Any]]:
    tools: dict[str, dict[str, Any]] = {}
    params: dict[str, Any] = {"_meta": ask.envelope} if ask.envelope else {}
    for _ in range(_MOST_PAGES):
        reply = await ask.link.exchange(messages.request("tools/list", params), ask.send)
        if reply.result is None:
            if part(reply.message, "error").get("code") == messages.METHOD_NOT_FOUND:
                break
            raise Unlisted(reply)
        for entry in reply.result.get("tools") or ():
            if isinstance(entry, dict):
                tools[str(entry.get("name"))] = entry
        if not (cursor := reply.result.get("nextCursor")):
            break
        params = params | {"cursor": cursor}
    return tools
