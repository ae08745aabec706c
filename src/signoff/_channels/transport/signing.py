"""Signatures: Standard Webhooks, and the checks that every callback needs."""

import base64
import hmac
import json
import time
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from signoff._channels.failures import Forged
from signoff._channels.options import Text, mistake
from signoff._channels.transport.http import Http, Response

WINDOW = 300


def mac(key: str | bytes, message: str | bytes) -> str:
    """HMAC-SHA256 in base64."""
    return base64.b64encode(hmac.digest(_bytes(key), _bytes(message), "sha256")).decode()


def require_same(given: object, expected: str, what: str = "signature") -> None:
    if not hmac.compare_digest(_bytes(str(given)), _bytes(expected)):
        raise Forged(f"its {what} is wrong")


def require_fresh(timestamp: object, per_second: int = 1) -> None:
    digits = str(timestamp)
    if not (digits.isascii() and digits.isdecimal() and len(digits) < 20):
        raise Forged("it has no time")
    if abs(int(digits) / per_second - time.time()) > WINDOW:
        raise Forged(f"its time is over {WINDOW // 60} minutes from this machine's")


def sign(secret: str, id: str, timestamp: object, body: bytes) -> str:
    return "v1," + mac(_key(secret), _bytes(f"{id}.{timestamp}.") + body)


def post(http: Http, url: str, secrets: Sequence[str], id: str, payload: object) -> Response:
    body = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode()
    now = str(int(time.time()))
    headers = {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": now,
        "webhook-signature": " ".join(sign(secret, id, now, body) for secret in secrets),
    }
    response = http.call("POST", url, content=body, headers=headers)
    response.check()
    return response


def verify(secrets: Sequence[str], headers: Mapping[str, str], body: bytes) -> None:
    id, timestamp = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    expected = [_bytes(sign(secret, id, timestamp, body)) for secret in secrets]
    given = _bytes(headers.get("webhook-signature", "")).split()
    if not any(hmac.compare_digest(one, other) for one in given for other in expected):
        raise Forged("its signature is wrong")
    require_fresh(timestamp)


def _bytes(value: str | bytes) -> bytes:
    return value.encode(errors="backslashreplace") if isinstance(value, str) else value


def _key(secret: str) -> bytes:
    digits = secret.removeprefix("whsec_").rstrip("=")
    return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)


def _check_keys(secrets: list[str], info: ValidationInfo) -> list[str]:
    try:
        if min(len(_key(secret)) for secret in secrets) >= 16:
            return secrets
    except ValueError:
        pass
    raise mistake(
        f"`{info.field_name}` must be `whsec_` and then 16 or more random bytes in base64. "
        "Make one with: echo whsec_$(openssl rand -base64 32)"
    )


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Keys = Annotated[list[Text], BeforeValidator(_listed), AfterValidator(_check_keys)]
"""One secret, or several while a secret is being rotated."""
