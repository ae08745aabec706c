"""`so.calls`: the three steps under the decorator."""

import logging
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, Unpack

from signoff._backends.local import Operation, Service
from signoff._core import process_pools, secrets, values
from signoff._core.calls import Call, Lease, Proposal, RunOptions
from signoff._core.errors import Conflict, Invalid, Paused, SignoffError, Unavailable
from signoff._core.records import Review
from signoff._core.values import Args
from signoff._executor.embedding import Embedder
from signoff._executor.heartbeat import Heartbeat
from signoff._executor.run_options import RunKeywords, origin
from signoff._executor.scoring import Scorer, lowest
from signoff._executor.signals import Refused, Suspended, ToolError
from signoff._runs import calls
from signoff._store import policies
from signoff._tools import results
from signoff._tools.tool import Tool, ToolOptions, share, tool_of

log = logging.getLogger("signoff")


class Calls:
    """For code that runs tools itself, with no `so.run` block and no run lease.

    call = so.calls.request("refund", args, run="ticket-7", key=call_id)
    if call.status == "ready":
        call = so.calls.claim(call)
        call = so.calls.complete(call, refund(**call.args))
    result = call.outcome()
    """

    def __init__(
        self,
        service: Service,
        heartbeat: Heartbeat,
        tools: Mapping[str, Tool],
        scorer: Scorer | None = None,
        embedder: Embedder | None = None,
    ) -> None:
        self._scorer, self._embedder = scorer, embedder
        self._service, self._heartbeat, self._tools = service, heartbeat, tools
        self._defined: set[str] = set()
        """The ids of the definitions that an adapter has stored ahead of their calls."""
        self._stand_ins: dict[str, tuple[ToolOptions, Tool]] = {}

    def request(
        self,
        tool: str | Callable[..., Any],
        args: Args,
        *,
        run: str,
        key: str | None = None,
        reason: str | None = None,
        confidence: float | None = None,
        options: ToolOptions | None = None,
        heard: str | None = None,
        **about: Unpack[RunKeywords],
    ) -> Call:
        """Record a call, or find it again by `key`, and say where it stands. Nothing starts.

        `tool` is a decorated function or a name. A name that `so.tool` has not defined takes its
        definition from `options`, which are those of `so.tool`. Without a `key`, a call is known
        by its tool and arguments. The run is made if it is new, from the options of `so.run`.

        `heard` is the `directions` of `record` that the model had when it planned the call, or ""
        for none. If people have said more since, a new call is refused.
        """
        known, proposal = self._prepare(tool, args, key, options, reason, confidence, heard)
        call = self._request(origin(run, about, self._service.limits), proposal)
        return self._with_preview(known, call)

    def claim(self, call: Call) -> Call:
        """Take the sole right to run a call, with the `args` of the answer.

        If this returns, run the call and then `complete` or `fail` it. If the call may not start,
        it raises: `Paused`, the error that the call ended with, or `Conflict` if it is done.
        """
        if call.step is not None:
            call = call.model_copy(update={"status": "ready"})
        while call.status == "ready":
            call = self._claim(self._tools.get(call.tool), call, self._heartbeat.new_lease())
        if call.status != "claimed":
            try:
                call.outcome()
            except Paused as pause:
                raise process_pools.for_caller(pause, sys._getframe(1)) from None
            raise Conflict(
                f"{call.tool} (step {call.step} of run {call.run_id!r}) already has its result. "
                "Request it again to read that."
            )
        self._keep(call)
        return call

    def complete(self, call: Call, result: Any = None) -> Call:
        """Record the result of a claimed call. Go on with `outcome()`: it may be held back."""
        return self._complete(call, result, result, self._sender(calls.complete))

    def fail(self, call: Call, error: BaseException | str, *, unknown: bool = False) -> Call:
        """Record that a claimed call failed. With `unknown`, a person checks its effect."""
        return self._fail(call, error, unknown)

    def _fail(self, call: Call, error: BaseException | str, unknown: bool) -> Call:
        words = values.describe(Exception(error) if isinstance(error, str) else error)
        told = self._text(error.told) if isinstance(error, ToolError) else None
        send = self._sender(calls.fail)
        return self._report(call, send, words.removeprefix("Exception: "), unknown, told)

    def _hand_back(self, call: Call, why: Refused | Suspended) -> Call:
        refusal = self._text(why.told) if isinstance(why, Refused) else None
        return self._report(call, self._sender(calls.hand_back), refusal)

    def _text(self, words: str) -> str | None:
        limits = self._service.limits  # A character may take six bytes.
        return values.text(values.shorten(words, limits.args // 8), "the message", limits)

    def _prepare(
        self,
        tool: str | Callable[..., Any],
        args: Args,
        key: str | None,
        options: ToolOptions | None,
        reason: str | None = None,
        confidence: float | None = None,
        heard: str | None = None,
    ) -> tuple[Tool, Proposal]:
        known, args = self._define(tool, options or {}).take(args)
        fingerprint = known.identify(args)
        identity = values.fingerprint(None, fingerprint, 0) if key is None else explicit_key(key)
        heard = None if heard is None else values.fingerprint(heard)
        return known, self._propose(
            known, args, identity, fingerprint, reason, confidence, heard=heard
        )

    def _propose(
        self,
        tool: Tool,
        passed: Args,
        key: str,
        fingerprint: str | None,
        reason: str | None,
        confidence: float | None,
        replayed: bool = False,
        as_they_are: bool = False,
        **place: Any,
    ) -> Proposal:
        if tool.store != self._service.url:
            raise Invalid(
                f"{tool.name} is gated by the store at {tool.store}, but this run is in "
                f"{self._service.url}. Use one `Signoff` for a run and its tools."
            )
        args, confidence = tool.encode(passed, as_they_are), share(confidence, "The confidence")
        if self._scorer and not replayed:  # The first score is stored, and scoring may be costly.
            confidence = lowest(confidence, self._scorer, tool.name, args)
        meaning = None
        if self._embedder and not replayed:
            meaning = self._embedder.meaning(secrets.mask(args, self._secrets(tool)))
        return Proposal(
            meaning=meaning,
            tool=tool.spec,
            args=args,
            key=key,
            fingerprint=fingerprint,
            checks=tool.check(args),
            reason=values.text(reason, "the reason", self._service.limits),
            confidence=confidence,
            **place,
        )

    def _proposes_at_once(self, tool: Tool) -> bool:
        """Whether a proposal needs none of the user's code, which may be slow or costly."""
        return not (self._scorer or self._embedder or tool.has_checks)

    def _secrets(self, tool: Tool) -> set[str]:
        """An embedding model may be another company's."""
        return {*tool.spec.secrets, *self._service.peek(policies.secret_names, None)}

    def _request(
        self,
        run: RunOptions,
        proposal: Proposal,
        claim: Lease | None = None,
        lease: Lease | None = None,
    ) -> Call:
        """A caller inside the run (`lease`) is about to run the call, so it claims in one go."""
        return self._service.write(calls.request, run, proposal, lease, claim)

    def _claim(
        self,
        tool: Tool | None,
        call: Call,
        claim: Lease,
        lease: Lease | None = None,
        may_pause: bool = True,
    ) -> Call:
        checks = tool.check(call.args) if tool else None
        return self._service.write(
            calls.claim, call.run_id, call.step, claim, checks, lease, may_pause
        )

    def _keep(self, call: Call) -> None:
        assert call.token
        self._heartbeat.keep(call.token, call.run_id, call.step)

    def _with_preview(self, tool: Tool | None, call: Call) -> Call:
        """A preview may be costly, so it is made only once a person is going to read it."""
        if call.review is None or (review := self._previewed(tool, call.review)) is call.review:
            return call
        return call.model_copy(update={"review": review})

    def _after_edit(self, review: Review) -> Review:
        """If this process has the tool too, the next approver need not wait for its agent's."""
        tool = self._tools.get(review.tool)
        if tool and review.earlier_preview and tool.spec.parameters == review.parameters:
            with suppress(SignoffError):  # The edit stands, even if its token may not preview.
                return self._previewed(tool, review)
        return review

    def _previewed(self, tool: Tool | None, review: Review) -> Review:
        if not tool or review.status != "pending" or review.preview is not None:
            return review
        if (preview := tool.preview(review.args)) is None:
            return review
        self._service.write(calls.add_preview, review.id, review.digest, preview)
        return review.model_copy(update={"preview": preview, "earlier_preview": None})

    def _sender(self, operation: Operation[..., Call]) -> Callable[..., Call]:
        return partial(self._service.write, operation)

    def _complete_as_typed(self, tool: Tool, call: Call, result: Any) -> Call:
        """For a caller that gets the result back as the type that it had."""
        packed, kind = results.pack(tool, result, self._service.limits)
        send = self._sender(calls.complete)
        if kind:
            send = partial(send, result_type=kind)
        return self._complete(call, result, packed, send)

    def _complete(self, call: Call, result: Any, packed: Any, send: Callable[..., Call]) -> Call:
        what = f"the result of {call.tool}"
        try:
            stored = values.plain(packed, what, self._service.limits, "result")
            return self._report(call, send, stored, None)  # A server has limits too.
        except Invalid as error:
            log.warning("%s ran, but its result cannot be replayed. %s", call.tool, error)
            after = self._report(call, send, None, str(error))
        return after.model_copy(update={"result": result}) if after.unstored else after

    def _report(self, call: Call, send: Callable[..., Call], *report: Any) -> Call:
        """The outcome exists only in this process, so it is worth waiting for the store."""
        patience, give_up = self._heartbeat.length.total_seconds(), None
        try:
            while True:
                try:
                    return send(call.run_id, call.step, call.token, *report)
                except Unavailable as error:
                    # From the first failure, which may come after this process has stalled.
                    give_up = give_up or time.monotonic() + patience
                    if time.monotonic() > give_up:
                        self._heartbeat.let_go(call.token or "", call.run_id, begun=True)
                        raise Unavailable(
                            f"{call.tool} ran, but its outcome could not be stored. Once the store "
                            f"is back, enter run {call.run_id!r} again. {error}"
                        ) from error
                    time.sleep(0.2)
        finally:
            self._heartbeat.drop(call.token)

    def _define(self, tool: str | Callable[..., Any], options: ToolOptions) -> Tool:
        known = self._tools.get(tool) if isinstance(tool, str) else tool_of(tool)
        if known is None:
            if any(callable(options.get(option)) for option in ("review", "verify")):
                raise Invalid(
                    f"A function condition is checked again at the claim, so define {tool} with "
                    "`so.tool`, or write its condition in CEL."
                )
            return self._stand_in({**options, "name": str(tool)})
        if (
            extra := options.keys()
            - {"description", "parameters", "returns", "title"}
            - {name for name, value in known.options.items() if options.get(name) == value}
        ):
            raise Invalid(
                f"{known.name} is defined by `so.tool`, so give `{min(extra)}` there. Two "
                "definitions of one tool could disagree."
            )
        offered = options.get("parameters")
        if offered is None or _names(offered) == _names(known.spec.parameters or {}):
            return known
        # The framework fills in some parameters itself, such as its context, so its schema holds.
        described: ToolOptions = {
            "name": known.name,
            "description": known.spec.description,
            "returns": known.spec.returns,
            "passthrough": None,
        }
        return self._stand_in({**known.options, **described, "parameters": offered})

    def _stand_in(self, options: ToolOptions) -> Tool:
        def elsewhere(**args: Any) -> Any:
            raise AssertionError("The caller runs this tool.")

        # Checking a schema takes longer than gating a call.
        made = self._stand_ins.get(name := str(options["name"]))
        if made is None or made[0] != options:
            made = options, Tool(elsewhere, options, self._service.limits, self._service.url)
            self._stand_ins[name] = made
        return made[1]


def _names(schema: Mapping[str, Any]) -> set[str]:
    return set(schema.get("properties", ()))


def explicit_key(key: object) -> str:
    if not isinstance(key, str | int) or key == "":
        raise Invalid(f"A call's key must be text or a whole number, not {key!r}.")
    return values.fingerprint("key", ascii(str(key)))
