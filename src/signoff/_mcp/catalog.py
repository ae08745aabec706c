"""The server's list of tools. Reviewers read their descriptions, and edits must fit them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from signoff._core import schema
from signoff._core.errors import Invalid
from signoff._mcp import messages
from signoff._mcp.messages import ClientRequest, ConnectionLost, Reply, part
from signoff._mcp.recent import Recent
from signoff._tools.tool import ToolOptions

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
        annotations = part(self.entry, "annotations")
        read_only = annotations.get("readOnlyHint") is True
        destructive = not read_only and annotations.get("destructiveHint") is not False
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
    """The proxy asks before each call, as a server can be replaced without telling its clients."""

    def __init__(self) -> None:
        self._known: Recent[str, Listing] = Recent(2000)

    async def tools(self, incoming: ClientRequest) -> dict[str, Listing]:
        try:
            entries = await _list(incoming)
        except ConnectionLost as cause:
            raise _failure(cause) from None
        return {name: self._listing(name, entry) for name, entry in entries.items()}

    def _listing(self, name: str, entry: dict[str, Any]) -> Listing:
        """Checking a schema takes longer than gating a call, so an unchanged one is kept."""
        known = self._known.get(name)
        if known is None or known.entry != entry:
            known = self._known[name] = Listing(entry)
        return known


async def _list(incoming: ClientRequest) -> dict[str, dict[str, Any]]:
    """Every page, or an error: a tool that was missed would be judged without its defaults."""
    tools: dict[str, dict[str, Any]] = {}
    params: dict[str, Any] = {"_meta": incoming.envelope} if incoming.envelope else {}
    cursors: list[Any] = []
    first: dict[str, dict[str, Any]] = {}
    for _ in range(_MOST_PAGES):
        reply = await incoming.link.exchange(messages.request("tools/list", params), incoming.send)
        # An empty cursor is a cursor. Some servers write it for "no more", which shows when they
        # are given it back: they refuse it, or begin again.
        is_empty_cursor = params.get("cursor") == ""
        if reply.result is None:
            code = part(reply.message, "error").get("code")
            if code == messages.METHOD_NOT_FOUND and not cursors:
                return tools
            if code == messages.INVALID_PARAMS and is_empty_cursor:
                return tools
            raise Unlisted(reply)
        entries = reply.result.get("tools") or ()
        page = {str(each.get("name")): each for each in entries if isinstance(each, dict)}
        if not cursors:
            first = page
        elif is_empty_cursor and page and page.keys() == first.keys():
            return tools
        cursor = reply.result.get("nextCursor")
        if cursor in cursors and page.keys() <= tools.keys():
            raise _failure("it repeats a `nextCursor`, so its list never ends")
        tools |= page
        if cursor is None:
            return tools
        cursors.append(cursor)
        params = params | {"cursor": cursor}
    raise _failure(f"its list has not ended after {_MOST_PAGES} pages")


def _failure(cause: object) -> Unlisted:
    text = f"The MCP server did not list its tools: {cause}."
    return Unlisted(Reply(messages.error(None, messages.INTERNAL_ERROR, text), 502))
