"""The ciphers in which DingTalk, WeCom and Feishu wrap their callbacks."""

import base64
import hashlib
import os
import re
from dataclasses import dataclass, field
from typing import Annotated

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7
from pydantic import AfterValidator

from signoff._channels.failures import Forged
from signoff._channels.options import Text, mistake
from signoff._channels.transport.signing import require_same


@dataclass(frozen=True)
class Envelope:
    """The encryption that WeCom and DingTalk share. It pads to 32 bytes, not AES's 16."""

    token: str = field(repr=False)
    key: str = field(repr=False)
    receiver: str

    def signature(self, timestamp: str, nonce: str, sealed: str) -> str:
        joined = "".join(sorted([self.token, timestamp, nonce, sealed]))
        return hashlib.sha1(joined.encode(errors="replace")).hexdigest()

    def open(self, signature: str, timestamp: str, nonce: str, sealed: str) -> bytes:
        require_same(signature, self.signature(timestamp, nonce, sealed))
        key = base64.b64decode(self.key + "=")
        plain = _decrypt(key, key[:16], _decoded(sealed), 32)
        end = 20 + int.from_bytes(plain[16:20])
        if plain[end:] != self.receiver.encode():
            raise Forged("it is meant for another company or app")
        return plain[20:end]

    def seal(self, message: bytes, salt: bytes | None = None) -> str:
        key, padder = base64.b64decode(self.key + "="), PKCS7(256).padder()
        plain = (salt or os.urandom(16)) + len(message).to_bytes(4) + message
        padded = padder.update(plain + self.receiver.encode()) + padder.finalize()
        cipher = Cipher(algorithms.AES(key), modes.CBC(key[:16])).encryptor()
        return base64.b64encode(cipher.update(padded) + cipher.finalize()).decode()


def open_feishu(key: str, sealed: str) -> bytes:
    data = _decoded(sealed)
    return _decrypt(hashlib.sha256(key.encode()).digest(), data[:16], data[16:], 16)


def _decoded(sealed: str) -> bytes:
    try:
        return base64.b64decode(sealed)
    except ValueError:
        raise Forged("it cannot be decrypted") from None


def _decrypt(key: bytes, iv: bytes, data: bytes, block: int) -> bytes:
    try:
        cipher = Cipher(algorithms.AES(key), modes.CBC(iv)).decryptor()
        unpadder = PKCS7(block * 8).unpadder()
        return unpadder.update(cipher.update(data) + cipher.finalize()) + unpadder.finalize()
    except ValueError:
        raise Forged("it cannot be decrypted") from None


def _check_key(key: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9+/]{43}", key):
        raise mistake("`aes_key` must be the 43 letters and digits that the console shows.")
    return key


AesKey = Annotated[Text, AfterValidator(_check_key)]
