"""Puts the text of a message into its reader's language."""

from pathlib import Path

from signoff._display import translations

CATALOGUES = Path(__file__).parent / "locale"


def translate(language: str, template: str, /, **values: object) -> str:
    """Translate `template`, and fill in its `{blanks}`."""
    # For empty text, gettext would return the catalogue's header.
    return template and translations.load(CATALOGUES, language).gettext(template).format(**values)
