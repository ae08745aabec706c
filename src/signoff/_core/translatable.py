"""English sentences that a page can show in another language."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any


class Sentence(str):
    """Ordinary English text, which remembers the template and the values that it was made from."""

    template: str
    values: Mapping[str, Any]


def say(template: str, /, **values: Any) -> Sentence:
    """Fill in a template's `{blanks}`. The inbox's catalogue must have the template."""
    sentence = Sentence(template.format(**values))
    sentence.template, sentence.values = template, values
    return sentence


def either(choices: Iterable[str]) -> str:
    """List choices as in "a, b or c"."""
    *others, last = choices
    if not others:
        return last
    listed = reduce(lambda one, other: say("{one}, {other}", one=one, other=other), others)
    return say("{one} or {other}", one=listed, other=last)


def translate(text: Any, lookup: Callable[[str], str]) -> Any:
    """Rebuild a `Sentence` from the template that `lookup` gives. Other values are unchanged."""
    if not isinstance(text, Sentence):
        return text
    values = {name: translate(value, lookup) for name, value in text.values.items()}
    return lookup(text.template).format(**values)
