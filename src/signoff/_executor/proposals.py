"""Building the `Proposal` that asks the store for a call, from a tool and its arguments."""

from collections.abc import Callable, Mapping
from typing import Any

from signoff._backends.protocol import Backend
from signoff._core import secrets, values
from signoff._core.calls import Proposal
from signoff._core.errors import Invalid
from signoff._core.values import Args
from signoff._executor.embedding import Embedder
from signoff._executor.scoring import Scorer, lowest
from signoff._tools.tool import Tool, ToolOptions, share, tool_of

_DESCRIPTIVE_OPTIONS = {"description", "parameters", "returns", "title"}


class Proposer:
    def __init__(
        self,
        backend: Backend,
        tools: Mapping[str, Tool],
        scorer: Scorer | None,
        embedder: Embedder | None,
    ) -> None:
        self._backend, self._tools = backend, tools
        self._scorer, self._embedder = scorer, embedder
        self._external: dict[str, tuple[ToolOptions, Tool]] = {}

    def propose(
        self,
        tool: Tool,
        passed: Args,
        key: str,
        *,
        fingerprint: str | None = None,
        reason: str | None = None,
        confidence: float | None = None,
        replayed: bool = False,
        validate: bool = True,
        **fields: Any,
    ) -> Proposal:
        """Encode the arguments, and run the scorer, the embedder and the function conditions.

        A `replayed` call keeps its first score, so it is not scored again. With `validate=False`,
        a framework checks the arguments against its own schema. `fields` are those of `Proposal`.
        """
        if tool.store != self._backend.url:
            raise Invalid(
                f"{tool.name} is gated by the store at {tool.store}, but this run is in "
                f"{self._backend.url}. Use one `Signoff` for a run and its tools."
            )
        args, confidence = tool.encode(passed, validate), share(confidence, "The confidence")
        meaning = None
        if self._scorer and not replayed:
            confidence = lowest(confidence, self._scorer, tool.name, args)
        if self._embedder and not replayed:  # The model may be another company's, so mask secrets.
            meaning = self._embedder.meaning(secrets.mask(args, self.secret_names(tool)))
        return Proposal(
            tool=tool.spec,
            args=args,
            key=key,
            fingerprint=fingerprint,
            checks=tool.check(args),
            reason=values.text(reason, "the reason", self._backend.limits),
            confidence=confidence,
            meaning=meaning,
            **fields,
        )

    def define_and_propose(
        self,
        which: str | Callable[..., Any],
        args: Args,
        key: str | None,
        options: ToolOptions | None,
        heard: str | None = None,
        **fields: Any,
    ) -> tuple[Tool, Proposal]:
        """For a call that is described as in `so.calls.request`."""
        tool, args = self.define(which, options or {}).take(args)
        fingerprint = tool.identify(args)
        key = values.fingerprint(None, fingerprint, 0) if key is None else explicit_key(key)
        heard = None if heard is None else values.fingerprint(heard)
        return tool, self.propose(tool, args, key, fingerprint=fingerprint, heard=heard, **fields)

    def define(self, which: str | Callable[..., Any], options: ToolOptions) -> Tool:
        """The tool for a name or a decorated function. An unknown name is defined by `options`."""
        known = self._tools.get(which) if isinstance(which, str) else tool_of(which)
        if known is None:
            if callable(options.get("review")) or callable(options.get("verify")):
                raise Invalid(
                    f"A function condition is checked again at the claim, so define {which} with "
                    "`so.tool`, or write its condition in CEL."
                )
            return self._external_tool({**options, "name": str(which)})
        same = {name for name, value in known.options.items() if options.get(name) == value}
        if different := options.keys() - _DESCRIPTIVE_OPTIONS - same:
            raise Invalid(
                f"{known.name} is defined by `so.tool`, so give `{min(different)}` there. Two "
                "definitions of one tool could disagree."
            )
        offered = options.get("parameters")
        if offered is None or _properties(offered) == _properties(known.spec.parameters or {}):
            return known
        # The framework fills in some parameters itself, such as its context, so use its schema.
        described: ToolOptions = {
            "name": known.name,
            "description": known.spec.description,
            "returns": known.spec.returns,
            "passthrough": None,
        }
        return self._external_tool({**known.options, **described, "parameters": offered})

    def runs_user_code(self, tool: Tool) -> bool:
        """Whether proposing a call runs a scorer, an embedder or a function condition."""
        return bool(self._scorer or self._embedder or tool.has_checks)

    def secret_names(self, tool: Tool) -> set[str]:
        """The arguments that the tool's schema or the policy marks as secret."""
        return {*tool.spec.secrets, *self._backend.secret_names(None)}

    def _external_tool(self, options: ToolOptions) -> Tool:
        """A tool that the caller runs itself. It is cached, since checking a schema is slow."""
        cached = self._external.get(name := str(options["name"]))
        if cached is None or cached[0] != options:
            tool = Tool(_run_by_caller, options, self._backend.limits, self._backend.url)
            cached = self._external[name] = options, tool
        return cached[1]


def explicit_key(key: object) -> str:
    """The stored form of a key that a caller chose."""
    if not isinstance(key, str | int) or key == "":
        raise Invalid(f"A call's key must be text or a whole number, not {key!r}.")
    return values.fingerprint("key", ascii(str(key)))


def _run_by_caller(**args: Any) -> Any:
    raise AssertionError("The caller runs this tool.")


def _properties(schema: Mapping[str, Any]) -> set[str]:
    return set(schema.get("properties", ()))
