"""An edit as HTML: the old value over the new, with the words that differ marked."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from typing import Any

from fastapi import Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from signoff._core import values
from signoff._core.errors import Invalid
from signoff._display.diff import Change, changes
from signoff._display.text import as_json
from signoff._server.inbox.form import Form
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import name, text

_WORDS = re.compile(r"[A-Za-z0-9_]+|.", re.DOTALL)
_MAX_WORDS = 1000  # Comparing two texts word by word takes quadratic time.
_HINT = Markup('<p class="hint">{}</p>')
_LINE = Markup('<{0} class="{1}"><span class="visually-hidden">{2}</span><span>{3}</span></{0}>')


def diff(before: Any, after: Any, secrets: Collection[str] = ()) -> Markup:
    """The changes, or empty markup. Pass unmasked values, so that a changed secret is noticed."""
    rows = Markup().join(map(_row, changes(before, after, secrets)))
    return rows and Markup('<dl class="diff">{}</dl>').format(rows)


def draft(before: Any, form: Form, secrets: Collection[str]) -> Markup:
    """What a person has changed so far."""
    try:
        return Markup() if before is None else diff(before, form.value(), secrets)
    except Invalid:
        return _HINT.format(_("A field is not complete yet."))


def fragment(changed: Markup) -> Response:
    """A draft, for the script that shows it as it is typed."""
    shown = changed or _HINT.format(_("Nothing is changed yet."))
    return HTMLResponse(shown, headers={"Signoff-Changes": fingerprint(changed)})


def fingerprint(changed: Markup | None) -> str:
    """A hash of the masked changes, which a form posts back to say which ones were on screen."""
    return values.fingerprint(str(changed))[:16] if changed else ""


def signed_out() -> Response:
    """Shown in place of the changes when the session ends while a person types."""
    message = _(
        "Your session has ended, and nothing was recorded. Reload the page to sign in. "
        "What you typed is kept."
    )
    return HTMLResponse(Markup('<p class="field-error">{}</p>').format(message), 401)


def _row(change: Change) -> Markup:
    if isinstance(change.before, str) and isinstance(change.after, str):
        old, new = _marked(change.before, change.after)
    else:
        old, new = (escape(as_json(each, indent=2)) for each in (change.before, change.after))
    lines = Markup()
    if change.kind != "added":
        lines += _LINE.format("del", "bad", _("Before:"), old)
    if change.kind != "removed":
        lines += _LINE.format("ins", "good", _("After:"), new)
    label = name(change.name) if change.path else _("Result")
    return Markup("<div><dt>{}</dt><dd>{}</dd></div>").format(label, lines)


def _marked(before: str, after: str) -> tuple[Markup, Markup]:
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    if not 1 < max(len(old), len(new)) <= _MAX_WORDS:
        return text(before), text(after)
    left = right = Markup()
    for verb, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        style = Markup("{}" if verb == "equal" else "<mark>{}</mark>")
        left += style.format(text("".join(old[a:b]))) if a < b else ""
        right += style.format(text("".join(new[c:d]))) if c < d else ""
    return left, right
