"""A column for text that a page may later show in another language."""

from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from signoff._core.translatable import Sentence, say
from signoff._store.schema.runs import Json


def _packed(text: Any) -> Any:
    if not isinstance(text, Sentence):
        return str(text)
    values = {name: _packed(value) for name, value in text.values.items()}
    return {"template": text.template, "values": values}


def _unpacked(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    values = {name: _unpacked(value) for name, value in stored["values"].items()}
    return say(stored["template"], **values)


SENTENCE = Json(Annotated[Any, PlainValidator(_unpacked), PlainSerializer(_packed)])
"""A sentence keeps its template and its values. Other text is stored as it is."""
