"""An adapter's options, and the checks that are made when it is set up."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, TypedDict

from signoff import Forbidden, Invalid, Signoff, Unavailable
from signoff._core import schema
from signoff._core.calls import FINAL_ANSWER, RunOptions
from signoff._core.turns import Lookup, PossibleActions
from signoff._executor.run_options import check_run_options
from signoff._tools.tool import MARK, Tool
from signoff.adapters._calls import AGENT_MARK, OfferedTool


class Options(TypedDict, total=False):
    """The options that every adapter takes."""

    tools: Mapping[str, Mapping[str, Any]]
    """Options of `so.tool`, by the name of a tool that has no decorator."""
    verify: bool | str
    """Hold the final answer for review: True, or a CEL condition on `result`."""
    wait: bool | float
    """Block until the decision, or for this many seconds, before pausing."""


def check_first(so: object, example: str) -> None:
    if not isinstance(so, Signoff):
        raise Invalid(f"Give the `Signoff` first, as in `{example}`, with `so = Signoff()`.")


def check_agent(agent: object, kind: type) -> None:
    if not isinstance(agent, kind):
        raise Invalid(f"Give the framework's own `Agent`, not a {type(agent).__name__}.")


def declare(
    so: Signoff, options: Options, agent: str | None, tools: Iterable[str] | None = None
) -> None:
    """Refuse a wrong option or a misspelt name. `tools` are all the agent's tools, if known.

    An adapter calls this when it is set up, and again before a call if tools can be added later.
    """
    if unknown := options.keys() - Options.__annotations__.keys():
        known = ", ".join(Options.__annotations__)
        raise Invalid(f"An adapter has no option {min(unknown)!r}. Its options are: {known}.")
    given: Any = options.get("tools")
    so.calls.declare(agent, tools, given)


def refuse_ungated(
    so: Signoff, options: Options, agent: str | None, tool: str | None, why: str
) -> None:
    """Raise if the policy could stop a tool that Signoff cannot gate, such as a hosted one.

    `tool` is None if the names are not known. `why` says what the tool is, and what to use instead.
    An adapter calls this when it is set up, and before each request to the model.
    """
    known = None if tool is None else define(so, options, OfferedTool(tool))
    # With such an error the run cannot be recorded either, so it will not start.
    with suppress(Forbidden, Unavailable):
        no_run = check_run_options(None, {"agent": agent}, so._backend.limits)
        if look_up(so, no_run, known).possible_actions.holds:
            way = f" To let it run unchecked, have the policy allow `{tool}`." if tool else ""
            raise Invalid(f"A rule could stop a call that Signoff cannot gate. {why}{way}")


def define(so: Signoff, options: Options, tool: OfferedTool, needs_approval: bool = False) -> Tool:
    given: Any = {"description": tool.description, "parameters": tool.parameters}
    if tool.is_agent or hasattr(tool.function, AGENT_MARK):
        given["idempotent"] = True
    if tool.name == FINAL_ANSWER:
        given["verify"] = options.get("verify")
    given |= options.get("tools", {}).get(tool.name, {})
    if needs_approval:
        given["review"] = True
    which: Any = tool.function if hasattr(tool.function, MARK) else tool.name
    try:
        return so._executor.proposer.define(which, given)
    except Invalid:
        if _is_valid_schema(tool.parameters):
            raise
    # Some MCP servers publish an invalid schema. Frameworks accept it, so we ignore it.
    return so._executor.proposer.define(which, given | {"parameters": None})


def look_up(so: Signoff, run: RunOptions, tool: Tool | None, key: str | None = None) -> Lookup:
    found = so._backend.look_up_call(run, tool.spec if tool else None, key)
    return Lookup(
        possible_actions=with_own_conditions(found.possible_actions, tool), call=found.call
    )


def with_own_conditions(possible_actions: PossibleActions, tool: Tool | None) -> PossibleActions:
    """Add a tool's conditions that are functions, which the store does not have."""
    if not (tool and tool.has_checks):
        return possible_actions
    fields = {"review": "stops", "verify": "verifies"}
    return possible_actions.model_copy(update={fields[each]: True for each in tool._conditions})


def _is_valid_schema(parameters: dict[str, Any] | None) -> bool:
    try:
        schema.check_schema(parameters or {}, "It")
    except Invalid:
        return False
    return True
