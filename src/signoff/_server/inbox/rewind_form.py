"""The form for the call that a rewind makes. Only the tool that the form showed can run."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from markupsafe import Markup

from signoff._core.errors import Invalid
from signoff._core.secrets import mask
from signoff._core.values import Args
from signoff._display.diff import same
from signoff._display.records import masked
from signoff._display.text import as_json
from signoff._history import run_detail
from signoff._server.inbox import edits
from signoff._server.inbox.form import Form
from signoff._server.inbox.language import _
from signoff._server.inbox.page_context import PageContext


class RewindForm:
    def __init__(self, page: PageContext, id: str, step: int, shown: str | None) -> None:
        """`shown` is the tool whose arguments the form has, as its address names it."""
        self._plan = page.service.peek(run_detail.rewind, id, step, shown)
        self._form = self._build(page.form or None)
        chosen = page.field("tool")
        self.switched = bool(self._plan.tool and chosen not in ("", self._plan.tool.name))
        """Whether another tool was chosen, whose arguments the person has yet to see."""
        if self.switched:
            typed, secrets = self._typed(), self._plan.secrets
            self._plan = page.service.peek(run_detail.rewind, id, step, chosen)
            start = mask(self._accepted_args(typed), [*secrets, *self._plan.secrets])
            self._form = self._build({"arg:base": as_json(start)})

    @property
    def is_unfinished(self) -> bool:
        return self.switched or bool(self._form and self._form.reshaped)

    def replacement(self) -> tuple[str | None, Args | None]:
        """The tool and the arguments, unless they are the step's own."""
        plan, form = self._plan, self._form
        if not (plan.tool and form):
            return None, None
        if plan.tool.name == plan.step.tool and same(form.value(), plan.step.args):
            return None, None
        return plan.tool.name, form.value()

    def draft(self) -> Markup:
        plan = self._plan
        if not (plan.tool and self._form):
            return Markup()
        tool = edits.diff({_("Tool"): plan.step.tool}, {_("Tool"): plan.tool.name})
        return tool + edits.draft(plan.step.args, self._form, plan.secrets)

    def for_page(self, errors: Mapping[str, str] | None) -> dict[str, Any]:
        plan = self._plan
        return {
            "target": masked(plan.step),
            "standing": plan.standing,
            "tools": plan.tools,
            "tool": plan.tool and plan.tool.name,
            "form": self._form and self._form.html(errors),
            "draft": self.draft(),
        }

    def _build(self, posted: Mapping[str, Any] | None) -> Form | None:
        plan = self._plan
        if plan.tool is None:
            return None
        args = self._accepted_args({})
        return Form(plan.tool.parameters, args, secrets=plan.secrets, posted=posted)

    def _typed(self) -> Args:
        """The arguments as typed, without changed secrets, which are never sent back to a page."""
        with suppress(Invalid):
            if self._form and isinstance(value := self._form.value(), dict):
                own = self._plan.step.args or {}
                hidden = mask(value, self._plan.secrets)
                return {n: v for n, v in value.items() if same(v, hidden[n]) or same(v, own.get(n))}
        return {}

    def _accepted_args(self, typed: Args) -> Args:
        """The step's arguments, updated with `typed`, and limited to those that the tool takes."""
        plan = self._plan
        assert plan.tool
        own = plan.step.args or {}
        taken = {*(plan.tool.parameters or {}).get("properties", ())}
        if plan.tool.name == plan.step.tool:
            taken |= own.keys()
        return {name: value for name, value in (own | typed).items() if name in taken}
