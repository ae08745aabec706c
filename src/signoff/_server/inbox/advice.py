"""Advice and suggestions in the reader's language."""

from markupsafe import Markup

from signoff._core.insight import RubberStamping, Suggestion
from signoff._core.records import Factor
from signoff._display.translations import N_
from signoff._server.inbox import labels, markup
from signoff._server.inbox.language import _

_FACTORS = {
    "tool": N_("People often correct calls of this tool."),
    "agent": N_("People often correct this agent."),
    "doubt": N_("The confidence is low."),
    "size": N_("{argument} has many items."),
    "amount": N_("{argument} is large."),
    "magnitude": N_("People often correct calls with {argument} of about this size."),
    "value": N_("People often correct calls with this {argument}."),
    "repeat": N_("The very same call was made before."),
    "same_tool": N_("The agent has called this tool before."),
    "same_record": N_("The agent has called this tool on the same record before."),
    "writes": N_("The agent has made other changes already."),
    "lookups": N_("The agent has looked up a lot."),
    "errors": N_("Earlier calls ended in errors."),
    "retry": N_("The last call of this tool ended in an error."),
    "corrected": N_("A person has corrected an earlier call here."),
    "unfounded": N_("It has an id that no user and no result gave."),
    "unchecked": N_("It has an id that the user gave, and that no result confirms."),
    "turns": N_("The conversation is long."),
    "unattended": N_("The agent has done much since the user last spoke."),
    "unannounced": N_("It has an id that the agent did not just show to the user."),
}
_RUBBER_STAMPING = {
    "fast": N_("{name} approved nearly all of {count} reviews, about {value} s apart."),
    "lenient": N_(
        "{name} approved all of {count} reviews. Colleagues would have corrected about {value}."
    ),
}
_APPROVED = N_("{count} of {of} were approved with no edit, so at least {bound} are.")
_SUGGESTIONS = {
    "loosen": (N_("Sample {subject} rather than review it"), _APPROVED),
    "loosen_range": (N_("Sample {subject} where {range}"), _APPROVED),
    "tighten": (
        N_("Ask before {subject}"),
        N_("{count} of {of} samples were wrong, so at least {bound} of its calls are."),
    ),
    "parameter": (
        N_("Describe {parameter} of {subject} better"),
        N_("People edited it in {count} of {of} calls."),
    ),
    "reason": (
        N_("{subject} is often rejected for one reason"),
        N_("{count} comments are like this one: “{comment}”"),
    ),
}


def factor(it: Factor) -> Markup:
    return markup.fill(_(_FACTORS[it.code]), argument=markup.code(it.argument))


def tone(risk: float) -> str:
    """The colour of a risk. It is never green, since a low risk is no reason to stop reading."""
    return "bad" if risk >= 0.6 else "warn" if risk >= 0.3 else "plain"


def verdict(name: str) -> labels.Badge:
    return labels.Badge(N_("Edited"), "warn", "edit") if name == "edited" else labels.STATUSES[name]


def rubber_stamping(it: RubberStamping) -> Markup:
    parts = {"name": markup.strong(it.reviewer), "count": it.decisions, "value": f"{it.value:g}"}
    return markup.fill(_(_RUBBER_STAMPING[it.code]), **parts)


def suggestion(it: Suggestion) -> list[Markup]:
    """A suggestion's heading, and the evidence for it."""
    seen = it.values
    parts = {
        "subject": markup.listed(
            map(markup.code, seen.get("tools") or [seen["tool"] or seen["rule"]])
        ),
        "bound": f"{int(seen.get('bound', 0) * 1000) / 10:g}%",
        "comment": markup.text(seen.get("comment"), one_line=True),
        **{name: markup.code(seen.get(name)) for name in ("range", "parameter")},
        **{name: f"{seen.get(name, 0):,}" for name in ("count", "of")},
    }
    return [markup.fill(_(sentence), **parts) for sentence in _SUGGESTIONS[it.code]]
