"""Chooses the language of a page, and translates its text."""

from contextvars import ContextVar
from pathlib import Path

from signoff._display import translations

LANGUAGES = {"en": "English", "zh-Hans": "简体中文"}
CATALOGUES = Path(__file__).parent / "locale"

current: ContextVar[str] = ContextVar("language", default="en")


def choose(preferred: str | None, accepted: str) -> str:
    """The person's own choice, else the first of their browser's languages that we speak."""
    if preferred in LANGUAGES:
        return preferred
    spoken = {tag.partition("-")[0]: tag for tag in LANGUAGES}
    wanted = (each.strip().lower().split(";")[0].split("-")[0] for each in accepted.split(","))
    return next((spoken[each] for each in wanted if each in spoken), "en")


def locale() -> str:
    """The current language as Babel spells it."""
    return current.get().replace("-", "_")


def _(message: str) -> str:
    return translations.load(CATALOGUES, current.get()).gettext(message)


def ngettext(one: str, many: str, count: int) -> str:
    return translations.load(CATALOGUES, current.get()).ngettext(one, many, count)
