"""Renders stored values as HTML: complete, escaped, and with invisible characters marked."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from markupsafe import Markup, escape
from pydantic_core import to_json

from signoff._core.secrets import MASK
from signoff._display.text import as_json, split, visible
from signoff._server.inbox.language import _

_MAX_PARTS = 2000  # Past this a browser is slow to lay out nested lists, and JSON reads as well.
_MAX_DEPTH = 5
_SHORT = 40
_BULKY = 50_000
_AMBIGUOUS = re.compile(r"-?\d+(\.\d+)?|true|false|null|\s.*|.*\s", re.DOTALL)

Schema = Mapping[str, Any]


def safe(value: Any) -> Any:
    """Mark invisible characters. Jinja applies this to every expression, so none is missed."""
    if value is None:
        return ""
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def fill(sentence: str, /, **parts: Any) -> Markup:
    """A translated sentence with its `{blanks}` filled in."""
    return escape(sentence).format(**{name: safe(part) for name, part in parts.items()})


def text(content: str | None, one_line: bool = False) -> Markup:
    """Escaped text, isolated so that right-to-left writing cannot reorder the text around it."""
    pieces = (
        f'<span class="unseen" title="{piece.name}">{piece.text}</span>'
        if piece.hidden
        else escape(piece.text)
        for piece in split(content or "", one_line=one_line)
    )
    return Markup(f"<bdi>{''.join(pieces)}</bdi>")


def name(content: str | None) -> Markup:
    return text(content, one_line=True)


def code(content: str | None) -> Markup:
    return Markup("<code>{}</code>").format(name(content))


def strong(content: str | None) -> Markup:
    return Markup("<b>{}</b>").format(name(content))


def listed(parts: Iterable[Any]) -> Markup:
    return escape(_(", ")).join(safe(part) for part in parts)


def value(shown: Any, schema: Schema | None = None) -> Markup:
    """Any JSON value, with the titles that `schema` gives its fields. Mask it first."""
    if next(islice(_parts(shown), _MAX_PARTS, None), None):
        return _json(shown)
    return _value(shown, schema or {}, schema or {}, 0)


def is_bulky(shown: Any) -> bool:
    """Whether a value is too large for a page that lists many values."""
    return len(shown if isinstance(shown, str) else to_json(shown)) > _BULKY


def gist(args: Any, max_length: int = 160) -> Markup:
    """A one-line summary of a call's arguments, with an ellipsis where something is left out."""
    if not isinstance(args, dict):
        return escape(brief(_flat(args), max_length))
    spans: list[Markup] = []
    for key, item in args.items():
        if max_length <= 0:
            return Markup(" ").join(spans if "…<" in spans[-1] else [*spans, "…"])
        if item not in (None, ""):
            label, short = brief(key, _SHORT), brief(_flat(item), 60)
            spans.append(Markup("<span>{}&nbsp;<b><bdi>{}</bdi></b></span>").format(label, short))
            max_length -= len(label) + len(short)
    return Markup(" ").join(spans)


def brief(item: Any, max_length: int) -> str:
    content = item.replace("\n", " ") if isinstance(item, str) else as_json(item)
    return visible(content[:max_length], one_line=True) + "…" * (len(content) > max_length)


def _flat(item: Any) -> Any:
    """A list or an object as text without brackets and quotes, which clutter a single line."""
    if not item or not isinstance(item, dict | list):
        return item
    leaves = map(_flat, islice(item.values() if isinstance(item, dict) else item, 20))
    content = (leaf if isinstance(leaf, str) else as_json(leaf) for leaf in leaves)
    return (" / " if isinstance(item, dict) else ", ").join(content)


def _parts(shown: Any) -> Iterator[bool]:
    yield True
    if isinstance(shown, dict | list):
        for item in shown.values() if isinstance(shown, dict) else shown:
            yield from _parts(item)


def _value(shown: Any, schema: Any, root: Schema, depth: int) -> Markup:
    if not shown or not isinstance(shown, dict | list):
        return _leaf(shown)
    if depth > _MAX_DEPTH:
        return _json(shown)
    schema = _resolved(schema, root)
    if isinstance(shown, dict):
        fields = schema.get("properties") or {}
        rows = (_row(key, item, fields.get(key), root, depth) for key, item in shown.items())
        return Markup('<dl class="values">{}</dl>').format(Markup().join(rows))
    if _is_table(shown):
        return _table(shown)
    style = "chips" if all(map(_is_short, shown)) else "items"
    items = (_value(item, schema.get("items"), root, depth + 1) for item in shown)
    return Markup('<ol class="{}">{}</ol>').format(style, _each("li", items))


def _row(key: str, item: Any, schema: Any, root: Schema, depth: int) -> Markup:
    label = name(key)
    title = schema.get("title") if isinstance(schema, dict) else None
    if isinstance(title, str) and title:
        # A title may be anything, so the argument's real name is shown too if it differs.
        alike = title.casefold().replace(" ", "_") == key.casefold()
        label = name(title) if alike else name(title) + " " + code(key)
    row = "<div><dt>{}</dt><dd>{}</dd></div>"
    if not _is_short(item):
        row = '<div class="long"><dt>{}</dt><dd>{}</dd></div>'
    return Markup(row).format(label, _value(item, schema, root, depth + 1))


def _leaf(shown: Any) -> Markup:
    if shown == MASK:
        return Markup('{} <span class="pill plain">{}</span>').format(MASK, _("secret"))
    if shown in ("", [], {}):
        empty: dict[type, str] = {str: _("empty text"), list: _("empty list"), dict: _("no fields")}
        return Markup('<span class="nothing">{}</span>').format(empty[type(shown)])
    if not isinstance(shown, str):
        return Markup('<span class="literal">{}</span>').format(as_json(shown))
    # Quotes tell "250" from 250, and show where text with a space at its edge ends.
    style = "prose quoted" if _AMBIGUOUS.fullmatch(shown) else "prose"
    return Markup('<span class="{}">{}</span>').format(style, text(shown))


def _table(rows: list[dict[str, Any]]) -> Markup:
    head = _each("th", map(name, rows[0]))
    body = _each("tr", (_each("td", map(_leaf, row.values())) for row in rows))
    table = '<table class="grid"><thead><tr>{}</tr></thead><tbody>{}</tbody></table>'
    return Markup(table).format(head, body)


def _is_table(items: list[Any]) -> bool:
    first = items[0]
    return len(items) > 1 and all(
        isinstance(item, dict)
        and 0 < len(item) <= 4
        and list(item) == list(first)
        and all(map(_is_short, item.values()))
        for item in items
    )


def _is_short(item: Any) -> bool:
    if isinstance(item, str):
        return len(item) <= _SHORT and "\n" not in item
    return not (item and isinstance(item, dict | list))


def _resolved(schema: Any, root: Schema) -> Schema:
    """Follow the `$ref` and `X | None` that Pydantic writes. This only affects titles."""
    if not isinstance(schema, dict):
        return {}
    forms = [form for form in schema.get("anyOf", ()) if form != {"type": "null"}]
    if len(forms) == 1 and isinstance(forms[0], dict):
        schema = forms[0]
    found = root.get("$defs", {}).get(schema.get("$ref", "").removeprefix("#/$defs/"), schema)
    return found if isinstance(found, dict) else {}


def _each(tag: str, parts: Iterable[Markup]) -> Markup:
    return Markup("".join(f"<{tag}>{part}</{tag}>" for part in parts))


def _json(shown: Any) -> Markup:
    return Markup("<pre>{}</pre>").format(as_json(shown, indent=2))
