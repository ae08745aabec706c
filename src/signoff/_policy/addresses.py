"""The hosts that a value's mail addresses and URLs lead to.

Mail programs, browsers and HTTP libraries each read an odd address in their own way. So only the
plain forms, on which all agree, have a host here.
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
# Other schemes lead elsewhere than their host says, as `file:` and a database's `?host=` do.
_URL = re.compile(
    rf"(?i:https?|wss?|ftps?|sftp|ssh|git)://(?:[\w.:%+~!$&*=-]*@)?{_HOST}(?::\d*)?(?:[/?#][^\\]*)?"
)


def found_in(value: Any) -> Iterator[str]:
    """Each address, and each word that may be one."""
    if isinstance(value, dict):
        for name, item in value.items():
            # A key is a field's name, such as `cc`, unless it looks like more or is all there is.
            if re.search(r"[@.:/\\]", str(name)) or item == {}:
                yield from found_in(name)
            yield from found_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from found_in(item)
    elif value is not None:
        yield from filter(None, _BETWEEN.split(_NAMED.sub(r" \1 ", str(value))))


def host(address: str) -> str:
    """Empty if it is not certain."""
    plain = _MAILBOX.fullmatch(address) or _URL.fullmatch(address)
    return plain[1].lower() if plain else ""
