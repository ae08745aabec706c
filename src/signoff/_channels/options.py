"""The kinds of value in a channel's settings. No error repeats a value, as it may be a secret."""

import ipaddress
from collections.abc import Callable
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo
from pydantic_core import PydanticCustomError

from signoff._policy.document import fold

MAIL_ADDRESS = r"[^\s@<>,;:，；、]+@[^\s@<>,;:，；、]+(?<![.。])"

_SPELLINGS = {
    **dict.fromkeys(("en", "en_us", "en_gb", "english"), "en"),
    **dict.fromkeys(("zh", "zh_cn", "zh_hans", "chinese", "中文", "简体中文"), "zh-Hans"),
}


def mistake(problem: str) -> PydanticCustomError:
    """A validation error that is shown as it is, without pydantic's own wording."""
    return PydanticCustomError("key", "{problem}", {"problem": problem})


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def address(secure: str, plain: str) -> Callable[[str, ValidationInfo], str]:
    """A validator for a URL. The `plain` scheme needs a loopback host, or `plain_http`."""

    def check(value: str, info: ValidationInfo) -> str:
        what = f"`{info.field_name}`"
        try:
            parts = urlsplit(value)
            whole = parts.port != 0 and (parts.hostname or "").encode("idna")
        except ValueError:
            whole = False
        if not whole or parts.scheme not in (secure, plain) or len(value.split()) > 1:
            raise mistake(f"{what} is not an address. Give all of it, from {secure}:// on.")
        if parts.scheme == plain and not (
            is_loopback(parts.hostname or "") or info.data.get("plain_http")
        ):
            way_out = ", or add `plain_http: true` if you trust the network in between"
            raise mistake(
                f"{what} is not encrypted, and leaves this machine. "
                f"Use {secure}://{way_out if 'plain_http' in info.data else ''}."
            )
        return value

    return check


def _text(value: str, info: ValidationInfo) -> str:
    if not (value := value.strip()):
        raise mistake(f"`{info.field_name}` is empty. Fill it in, or remove it.")
    if not value.isprintable():
        raise mistake(f"`{info.field_name}` holds a line break or a hidden character. Retype it.")
    if value[0] in "“‘" and value[-1] in "”’":
        raise mistake(f"`{info.field_name}` is in curly quotes, which YAML keeps. Type plain ones.")
    return value


def _language(value: object) -> str:
    if (spelling := fold(str(value))) not in _SPELLINGS:
        raise mistake("`language` must be en or zh.")
    return _SPELLINGS[spelling]


Text = Annotated[str, AfterValidator(_text)]
Url = Annotated[Text, AfterValidator(address("https", "http"))]
# A field with no `repr` is a secret: `Channel.scrub` keeps its value out of errors and logs.
HIDDEN: Any = Field(repr=False)
OPTIONAL: Any = Field(default=None, repr=False)
Language = Annotated[
    Literal["en", "zh-Hans"],
    BeforeValidator(_language),
]
