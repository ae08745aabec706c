"""A value as an HTML form made from its JSON Schema, and the posted form back to a value.

It needs no script: a button that adds or removes a field posts the form, which is sent out again.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from signoff._core.errors import Invalid
from signoff._core.schema import Schema, secret_names
from signoff._core.secrets import mask, unmask
from signoff._display import text, user_input
from signoff._display.diff import same
from signoff._display.shapes import Place, Shape
from signoff._server.inbox.form import controls, reading, wording
from signoff._server.inbox.form.controls import ABSENT
from signoff._server.inbox.form.fields import Builder, Field, TooLarge
from signoff._server.inbox.language import _

# Starlette reads 1,000 fields of a post. The rest is left for what a person adds.
_INPUTS_AT_FIRST, _INPUTS_AT_MOST = 400, 900


class Form:
    """`value` is the real, stored value. Without one the form asks for a new value.

    With `any_type`, a person chooses the type of a whole value that the schema leaves open.
    After a post, look at `reshaped` first: if it is true, send `html()` again and decide nothing.
    """

    def __init__(
        self,
        schema: Schema | None,
        value: Any = ABSENT,
        *,
        secrets: Collection[str] = (),
        posted: Mapping[str, Any] | None = None,
        label: str | None = None,
        prefix: str = "arg",
        any_type: bool = False,
    ) -> None:
        self._place, self._given = Place(schema), value
        self._secrets = {*secrets, *secret_names(schema or {})}
        self._label, self._prefix, self._any_type = label, prefix, any_type
        before = {name: each for name, each in (posted or {}).items() if isinstance(each, str)}
        pressed = before.pop(f"{prefix}:do", None)
        self.reshaped = pressed is not None
        self._posted, self._restored = bool(before), f"{prefix}:restored" in before
        # Each of the form's own buttons sets one piece of its state, as `name:piece=value`.
        key, _equals, setting = (pressed or "").partition("=")
        self._focus, _colon, self._piece = key.rpartition(":")
        if key == f"{prefix}:mode":
            self._root = self._switch(before, setting)
        else:
            self._root = self._build(before | {key: setting}, before)

    @property
    def changed(self) -> bool:
        root = self._root
        if any(field.error for field in root.walk()):
            return True
        if ABSENT in (root.value, self._given):
            return root.value is not self._given
        return not same(root.value, self._given)

    @property
    def has_json(self) -> bool:
        """Whether any part of it is edited as JSON."""
        return any(isinstance(field.control, controls.Json) for field in self._root.walk())

    @property
    def has_new_secret(self) -> bool:
        """Whether a secret was typed. It is not sent out, so it must be typed again."""
        typed = (field.control for field in self._root.walk())
        return any(isinstance(each, controls.Secret) and each.note for each in typed)

    @property
    def as_typed(self) -> Any:
        """The new value, with the bare text of each field that cannot be read. Only for showing."""
        return None if self._root.value is ABSENT else self._root.value

    def value(self) -> Any:
        """The whole new value, secrets included. Raises `Invalid` for what cannot be read."""
        reading.mark_missing(self._root)
        errors = {field.path or "": field.error for field in self._root.walk() if field.error}
        if errors or self.reshaped:
            raise Invalid(_("Check the form, and send it again."), fields=errors)
        return self._root.value

    def html(self, errors: Mapping[str, str] | None = None) -> Markup:
        """The fields, for the caller's `<form>`. `errors` is `Invalid.fields`."""
        reading.place_errors(self._root, errors or {})
        wrong = [field for field in self._root.walk() if field.error]
        lone = _("Answer") if self._given is ABSENT else _("Arguments")
        page = _template().render(
            root=self._root,
            wrong=wrong,
            focus=None if wrong else self._focused(),
            prefix=self._prefix,
            any_type=self._any_type,
            secrets=self._secrets,
            posted=self._posted,
            changed=self._posted and (self.changed or self.has_new_secret),
            restored=self._restored,
            lone_label=self._label or lone,
        )
        return Markup(page)

    def _build(self, *attempts: Mapping[str, str]) -> Field:
        """Build the form from the first attempt that does not give it too many inputs."""
        posted = attempts[0]
        start, base = self._given, posted.get(f"{self._prefix}:base")
        if start is ABSENT and self._place.about.get("default") is not None:
            start = self._place.about["default"]
        if base is not None:
            # The other view was edited first, and this one goes on from there.
            with suppress(ValueError, Invalid):
                start = unmask(user_input.read_json(base), self._given, self._secrets)
        root = None
        if (mode := posted.get(f"{self._prefix}:mode")) != "json":
            with suppress(TooLarge):
                self._tree(start, {}, _INPUTS_AT_FIRST)
                root = self._first_that_fits(start, attempts)
        if root is None:
            root = Field(self._prefix, None, self._place, start, shapes=[Shape("object")])
            name = f"{self._prefix}:json"
            root.control = controls.Json(name, root.shape, start, posted, self._secrets)
        root.state |= {k: v for k, v in {"mode": mode, "base": base}.items() if v is not None}
        reading.read(root)
        return root

    def _first_that_fits(self, start: Any, attempts: tuple[Mapping[str, str], ...]) -> Field:
        for posted in attempts:
            with suppress(TooLarge):
                return self._tree(start, posted, _INPUTS_AT_MOST)
            self.reshaped = True
        return self._tree(start, {}, _INPUTS_AT_MOST)

    def _tree(self, start: Any, posted: Mapping[str, str], inputs: int) -> Field:
        root = Field(self._prefix, None, self._place, start)
        return Builder(posted, self._secrets, inputs).build(root)

    def _switch(self, posted: Mapping[str, str], mode: str) -> Field:
        """Go from fields to JSON or back, with the edits so far, unless one cannot be read."""
        old = self._build(posted)
        if any(field.error for field in old.walk()):
            return old
        state = {f"{self._prefix}:mode": mode}
        if old.value is not ABSENT:
            shown = mask(old.value, self._secrets)
            if not self._comes_back(shown, old.value):
                old.error = _("A secret would be lost in the other view. Finish your edit here.")
                return old
            if self._given is ABSENT or not same(old.value, self._given):
                state[f"{self._prefix}:base"] = text.as_json(shown)
        return self._build(state)

    def _comes_back(self, shown: Any, value: Any) -> bool:
        try:
            return same(unmask(shown, self._given, self._secrets), value)
        except Invalid:
            return False

    def _focused(self) -> Field | None:
        """The field to focus, so that the new page opens where the person was editing."""
        field = next((each for each in self._root.walk() if each.name == self._focus), None)
        if field and field.children and self._piece in ("items", "add"):
            field = field.children[-1]
        while field and field.children:
            field = field.children[0]
        return field


def to_restore(posted: Mapping[str, Any]) -> dict[str, Any]:
    """A post without the secrets that were typed, from which the form comes back as it was."""
    hidden = {name for name in posted if f"{name}:secret" in posted}
    kept = {name: value for name, value in posted.items() if name not in hidden}
    return kept | {f"{name}:again": "1" for name in hidden if posted[name]} | {"arg:restored": "1"}


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(_=_, say=wording, visible=text.visible)
    environment.tests["unset"] = wording.is_unset
    return environment.get_template("form.html")
