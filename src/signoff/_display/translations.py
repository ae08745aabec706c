"""Loads translations straight from their `.po` files, so that nothing has to be compiled."""

import io
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po


@cache
def load(folder: Path, language: str) -> NullTranslations:
    """The translations into a language: for `zh-Hans`, those in `folder/zh_Hans/*.po`."""
    if language == "en":
        return NullTranslations()
    locale = language.replace("-", "_")
    merged, compiled = Catalog(locale=locale), io.BytesIO()
    for path in sorted((folder / locale).glob("*.po")):
        with path.open("rb") as file:
            for message in read_po(file):
                if message.id:
                    merged[message.id] = message
    write_mo(compiled, merged)
    compiled.seek(0)
    return GNUTranslations(compiled)


def N_(message: str) -> str:
    """Mark text as needing a translation, which is looked up later, when the text is shown."""
    return message
