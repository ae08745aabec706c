"""Why a call stopped, in the reader's language."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from signoff._core.records import Finding, Problem
from signoff._display.translations import N_
from signoff._reviews.approvals import CAUTIONS
from signoff._server.inbox import labels, markup
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill

_SENTENCES = {
    "always": N_("This tool always needs a person."),
    "condition": N_("It matches {condition}."),
    "unevaluable": N_("A condition could not be checked, which counts as a match: {error}"),
    "function": N_("The tool’s own check asked for a person."),
    "default": N_("No rule covers this call, and by default a call needs approval."),
    "checkpoint_steps": N_("A checkpoint: the run has taken {steps} steps since the last."),
    "checkpoint_time": N_("A checkpoint: the run has gone {minutes} minutes since the last."),
    "sampled": N_("It was picked at random, as {share} of such calls are."),
    "periodic": N_("It was picked at random, as one of {count} for its period."),
    "stale": N_("It was approved before, but that approval went unused for too long."),
    "duplicate": N_("It may repeat step {step}, which has already started with: {args}"),
    "key": N_("A call with the same key went wrong in run {run}, and may have had its effect."),
    "rewound": N_("It may repeat step {step}, which a rewind did not undo: {args}"),
    "unread": N_("It may go against what {by} said, which the run’s code has not read: {words}"),
    "changed": N_("A new version of the tool has changed these arguments of the call: {names}."),
    "renamed": N_("It may be {other} under a new name, which started in step {step} with: {args}"),
    "renamed_stopped": N_(
        "It may be {other} under a new name, which was stopped in step {step} with: {args}"
    ),
    "sibling": N_("It may repeat {other}, which started with these arguments in run {run}."),
    "late": N_(
        "It may have taken effect twice: the first attempt reported this result after the retry "
        "had started. Check, and undo one of them if so."
    ),
    "silent": N_("The call started, but its process went silent. Check whether it took effect."),
    "interrupted": N_("The call started, but was interrupted. Check whether it took effect."),
    "no_requester": N_("It needs the requester’s answer, and this run has no requester."),
    "erased": N_("The details were erased."),
    "short": N_("Too few people in {group} are left to complete this review."),
    "away": N_(
        "Everyone in {group} who could decide this is away, with no stand-in who can. An admin can "
        "name a stand-in, or add someone to the group."
    ),
    "outside": N_("The outside system {channel} could not take this review: {why}"),
}
_DENIALS = {
    "always": N_("This tool may never be called."),
    "default": N_("No rule allows this call, and by default a call is forbidden."),
}
_NOTES = {
    "mentions": N_("It mentions {value}."),
    "outside": N_("Outside addresses: {value}."),
    "said": N_("The agent sounded unsure: {value}."),
    "unusual": N_("This is unusual for the tool: {value}."),
}
_WARNINGS = (*CAUTIONS, "late", "unevaluable")


def is_warning(finding: Finding) -> bool:
    return finding.code in _WARNINGS


def rule_of(finding: Finding) -> str | None:
    """The name of the policy's rule. The gate's own reasons and a tool's options have none."""
    ours = finding.rule.startswith("tool:") or finding.code == "default"
    return finding.rule if finding.action and not ours else None


def denial(findings: Sequence[Finding]) -> Markup:
    parts = [fill(_("The policy forbids this call."))]
    for finding in findings:
        if rule := rule_of(finding):
            parts.append(fill(_("Rule {rule}:"), rule=markup.strong(rule)))
        parts.append(explain(finding))
        if finding.description:
            parts.append(markup.text(finding.description))
    return Markup(" ").join(parts)


def no_result(problem: Problem) -> Markup:
    """Why a call has no result. Without a translation, the English that the agent was told."""
    if problem.findings:
        return denial(problem.findings)
    if problem.withdrawn_by:
        sentence = labels.withdrawal(problem.withdrawn_by)
        return Markup("{} {}").format(sentence, markup.text(problem.comment))
    if problem.kind == "rejected" and problem.by:
        sentence = fill(_("{person} rejected this."), person=markup.strong(problem.by))
        return Markup("{} {}").format(sentence, markup.text(problem.comment))
    if problem.kind == "expired":
        return fill(_("Nobody decided in time."))
    if problem.kind == "cancelled":
        return fill(_("The run was cancelled before this call started."))
    return Markup('<span lang="en">{}</span>').format(markup.text(problem.message))


def explain(finding: Finding) -> Markup:
    if finding.action == "deny" and finding.code in _DENIALS:
        return fill(_(_DENIALS[finding.code]))
    parts: dict[str, Any] = {"condition": markup.code(finding.condition)}
    values = finding.values
    if finding.code == "condition":
        return Markup(" ").join(
            [fill(_(_SENTENCES["condition"]), **parts), *_condition_values(values)]
        )
    parts |= {name: markup.name(str(value)) for name, value in values.items()}
    parts |= {"args": markup.gist(values.get("args")), "share": f"{values.get('rate', 0) * 100:g}%"}
    try:
        sentence = fill(_(_SENTENCES[finding.code]), **parts)
    except KeyError:  # A newer version shares this store, and has a reason that we don't know.
        return markup.text(finding.text)
    if finding.code == "interrupted":
        sentence += Markup('<span class="hint cause" lang="en">{}</span>').format(parts["cause"])
    return sentence


def _condition_values(values: dict[str, Any]) -> list[Markup]:
    plain = [
        fill(_("{name} is {value}"), name=markup.code(path), value=_condition_value(value))
        for path, value in values.items()
        if path not in _NOTES
    ]
    notes = [
        fill(_(_NOTES[name]), value=markup.listed(map(_condition_value, _as_list(values[name]))))
        for name in _NOTES
        if name in values
    ]
    return [fill(_("Here, {readings}."), readings=markup.listed(plain)), *notes] if plain else notes


def _condition_value(value: Any) -> Markup:
    return markup.strong(markup.brief(value, 120))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
