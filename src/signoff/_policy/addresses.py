"""Finds the mail addresses and URLs in a value, and their hosts.

Mail programs, browsers and HTTP libraries each read an unusual address in their own way. So only
the plain forms, on which all of them agree, have a host here.
"""

import re
from collections.abc import Iterator
from typing import Any

_BETWEEN = re.compile(r"[\s,;，；、]+")
_IN_NO_NAME = r'"@<>/\\:?#\x00-\x1f\x7f\x85\u2028\u2029'
_NAMED = re.compile(
    rf'(?:^|(?<=[,;，；、\n])) *(?:"[^{_IN_NO_NAME}]{{0,200}}" *|[^,;{_IN_NO_NAME}]{{0,200}})'
    r"<([^<>]{0,320})>(?=[\s,;，；、]|$)"
)
_HOST = r"([\w-]+(?:\.[\w-]+)*)"
_MAILBOX = re.compile(rf"(?i:mailto:)?[\w.+'=&*^~-]+@{_HOST}")
# Other schemes can reach a host that they do not name, as a database URL with `?host=` does.
_URL = re.compile(
    rf"(?i:https?|wss?|ftps?|sftp|ssh|git)://(?:[\w.:%+~!$&*=-]*@)?{_HOST}(?::\d*)?(?:[/?#][^\\]*)?"
)


def found_in(value: Any) -> Iterator[str]:
    """Each address, and each word that may be one."""
    if isinstance(value, dict):
        for name, item in value.items():
            # A key such as `cc` is only a name, unless it looks like an address or has no value.
            if re.search(r"[@.:/\\]", str(name)) or item == {}:
                yield from found_in(name)
            yield from found_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from found_in(item)
    elif value is not None:
        yield from filter(None, _BETWEEN.split(_NAMED.sub(r" \1 ", str(value))))


def host(address: str) -> str:
    """The address's host, or an empty string if programs could disagree about it."""
    plain = _MAILBOX.fullmatch(address) or _URL.fullmatch(address)
    return plain[1].lower() if plain else ""
