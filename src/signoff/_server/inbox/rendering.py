"""Renders the templates, and lists the functions and filters that they can use."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from signoff._core import images, questions, reviewing
from signoff._display.records import masked
from signoff._reviews.queues import MOST_COUNTED
from signoff._server.inbox import (
    advice,
    charts,
    edits,
    error_text,
    history,
    icons,
    labels,
    language,
    markup,
    messages,
    reasons,
    times,
)


def render(template: str, /, **context: Any) -> str:
    return _environment.get_template(template).render(context)


def _gettext(message: str, /, **parts: Any) -> Markup:
    return markup.fill(language._(message), **parts)


def _ngettext(one: str, many: str, number: int, /, **parts: Any) -> Markup:
    return markup.fill(language.ngettext(one, many, number), **parts)


def _count(number: int) -> str:
    return f"{MOST_COUNTED - 1}+" if number >= MOST_COUNTED else str(number)


def _choices(names: Iterable[str], chosen: str | None = None) -> list[tuple[str, str]]:
    return [(name, name) for name in sorted({*names, chosen or ""} - {""})]


def _labels(badges: Mapping[str, labels.Badge]) -> list[tuple[str, str]]:
    return [(name, badge.label) for name, badge in badges.items()]


_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    finalize=markup.safe,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals.update(
    _=_gettext,
    ngettext=_ngettext,
    icon=icons.icon,
    advice=advice,
    charts=charts,
    diff=edits.diff,
    history=history,
    reasons=reasons,
    labels=labels,
    ACTIONS=labels.ACTIONS,
    KINDS=labels.KINDS,
    ROLES=labels.ROLES,
    STATUSES=labels.STATUSES,
)
_environment.filters.update(
    ago=times.ago,
    brief=markup.brief,
    choices=_choices,
    code=markup.code,
    content=messages.content,
    count=_count,
    parsed=messages.parsed,
    gist=markup.gist,
    images=images.of,
    is_stored=images.is_stored,
    without_mention=images.without_mention,
    kept_goal=reviewing.kept_goal,
    labels=_labels,
    first_unfolded=messages.first_unfolded,
    left=times.left,
    exactly=times.exactly,
    listed=markup.listed,
    masked=masked,
    moment=times.moment,
    name=markup.name,
    strong=markup.strong,
    text=markup.text,
    reasoning=messages.reasoning,
    worth_showing=messages.worth_showing,
    unanswered=lambda error: error_text.translated(questions.reason(error)),
    value=markup.value,
)
_environment.tests.update(bulky=markup.is_bulky, past=times.is_past, soon=times.is_soon)
