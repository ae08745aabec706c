"""Explains, in the reader's language, why an action was refused or is not available."""

import re

from markupsafe import Markup

from signoff._core import digests
from signoff._core.errors import Denied
from signoff._core.records import Review
from signoff._core.translatable import Sentence, translate
from signoff._display.translations import N_
from signoff._reviews import stages
from signoff._server.inbox import labels, markup, reasons
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill

# Pages drop hints about the command line, since their reader may have no terminal.
_CLI_HINT = re.compile(r" See `signoff [^`]*`\.$")

_OBSTACLES = {
    "auditor": N_("As an auditor you can read this review, but not decide it."),
    "requester": N_("You requested this run, so someone else must review it."),
    "for_requester": N_("This waits for the person who requested the run. Only they can answer."),
    "outside": N_("This stage is decided in {channel}."),
    "counted": N_("Your approval is counted. It now waits for others."),
    "group": N_("This waits for {group}, and you are not in that group."),
}


def obstacle(code: str | None, review: Review) -> Markup | None:
    if code is None:
        return None
    channel, group = markup.strong(review.via), markup.strong(review.reviewers or review.via)
    return fill(_(_OBSTACLES[code]), channel=channel, group=group)


def what_changed(review: Review, seen: str) -> Markup | None:
    """What has changed since a person saw the review, pending, with the digest `seen`."""
    if review.status != "pending":
        return labels.how_it_closed(review)
    if review.digest == seen:
        return None
    if digests.same_call(seen, review.digest):
        stage = digests.split(seen).stage
        if stage == review.stage:
            return fill(_("The user has written since. Read that before you decide."))
        return translated(stages.what_passed(review.progress, stage, review.stage))
    editor = next((each.by for each in review.decisions[::-1] if each.args is not None), None)
    if editor is None:
        return fill(_("The arguments are not the ones you saw."))
    return fill(_("{person} edited the arguments."), person=markup.strong(editor))


def translated(message: object) -> Markup:
    """Translate an error or a message. Text that was not made with `say` stays in English."""
    if isinstance(message, Denied):
        return reasons.denial(message._findings)
    if isinstance(message, Exception) and len(message.args) == 1:
        message = message.args[0]
    words = markup.text(_CLI_HINT.sub("", str(translate(message, _))))
    if isinstance(message, Sentence):
        return words
    return Markup('<span lang="en">{}</span>').format(words)


def nothing_changed(error: Exception) -> Markup:
    return fill(_("Nothing was changed. {why}"), why=translated(error))
