"""The examples that WeCom, DingTalk, Feishu, Slack and Standard Webhooks publish.

None is a live secret.
"""

import pytest

from signoff._channels.failures import Forged
from signoff._channels.transport import ciphers, signing
from signoff._channels.vendors.slack import channel as slack

ENVELOPES = {
    "DingTalk event": (
        ("mryue", "Yue0EfdN5900c1ce5cf6A152c63DDe1808a60c5ecd7", "ding6ccabc44d2c8d38b"),
        ("03044561471240d4a14bb09372dfcfd4fd0e40cb", "1608001896814", "WL4PK6yA"),
        (
            "0vJiX6vliEpwG3U45CtXqi+m8PXbQRARJ8p8BbDuD1EMTDf0jKpQ79QS93qEk7XHpP6u+oTTrd15NRPv"
            "NvmBKyDCYxxOK+HZeKju4yhELOFchzNukR+t8SB/qk4ROMu3"
        ),
        b"l7Y3EcX2CU5w8av3",
        b'{"EventType":"check_url"}',
    ),
    "DingTalk answer": (
        ("123456", "1234567890123456789012345678901234567890123", "dingsnotzck6pm5veliw"),
        ("9a95a004dd16f5c307e849b994173f76aa26e5eb", "1614767836", "A7Co0cJLMzIDtMMI"),
        (
            "YvkvaGe4hQxd3VxRmEty0dVlnCOAqwf56xwTRHDHoOURqhalbmBJQk5FNcRk42Gl5T0YQXZNwpwWSm1x"
            "AFJ5ZA=="
        ),
        b"dICkEDLj0eb6yAbc",
        b"success",
    ),
    "WeCom message": (
        ("QDG6eK", "jWmYm7qr5nMoAUwZRjGtBxmz3KA1tkAj3ykkR6q2B2C", "wx5823bf96d3bd56c7"),
        ("477715d11cdb4164915debcba66cb864d751f3e6", "1409659813", "1372623149"),
        (
            "RypEvHKD8QQKFhvQ6QleEB4J58tiPdvo+rtK1I9qca6aM/wvqnLSV5zEPeusUiX5L5X/0lWfrf0QADHH"
            "hGd3QczcdCUpj911L3vg3W/sYYvuJTs3TUUkSUXxaccAS0qhxchrRYt66wiSpGLYL42aM6A8dTT+6k4a"
            "SknmPj48kzJs8qLjvd4Xgpue06DOdnLxAUHzM6+kDZ+HMZfJYuR+LtwGc2hgf5gsijff0ekUNXZiqATP"
            "7PF5mZxZ3Izoun1s4zG4LUMnvw2r+KqCKIw+3IQH03v+BCA9nMELNqbSf6tiWSrXJB3LAVGUcallcrw8"
            "V2t9EL4EhzJWrQUax5wLVMNS0+rUPA3k22Ncx4XXZS9o0MBH27Bo6BpNelZpS+/uh9KsNlY6bHCmJU9p"
            "8g7m3fVKn28H3KDYA5Pl/T8Z1ptDAVe0lXdQ2YoyyH2uyPIGHBZZIs2pDBS8R07+qN+E7Q=="
        ),
        b"0960688932c47ef1",
        b"<Content><![CDATA[hello]]></Content>",
    ),
    "WeCom address check": (
        ("QDG6eK", "jWmYm7qr5nMoAUwZRjGtBxmz3KA1tkAj3ykkR6q2B2C", "wx5823bf96d3bd56c7"),
        ("5c45ff5e21c57e6ad56bac8758b79b1d9ac89fd3", "1409659589", "263014780"),
        (
            "P9nAzCzyDtyTWESHep1vC5X9xho/qYX3Zpb4yKa9SKld1DsH3Iyt3tP3zNdtp+4RPcs8TgAE7OaBO+FZ"
            "XvnaqQ=="
        ),
        b"c41b64491c2468d0",
        b"1616140317555161061",
    ),
}


@pytest.mark.parametrize("name", ENVELOPES)
def test_an_envelope_opens_and_is_sealed_again_to_the_same_bytes(name):
    keys, signed, sealed, salt, holds = ENVELOPES[name]
    envelope = ciphers.Envelope(*keys)

    message = envelope.open(*signed, sealed)

    assert holds in message
    assert envelope.seal(message, salt) == sealed
    for other in (("guess", *keys[1:]), (*keys[:2], "another company")):
        with pytest.raises(Forged):
            ciphers.Envelope(*other).open(*signed, sealed)


def test_feishus_cipher():
    sealed = "P37w+VZImNgPEO1RBhJ6RtKl7n6zymIbEG1pReEzghk="

    assert ciphers.open_feishu("test key", sealed) == b"hello world"


def test_slacks_signature():
    body = (
        "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel"
        "_id=G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command"
        "=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%"
        "2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47"
        "445629121.803a0bc887a14d10d2c447fce8b6703c"
    )

    signed = slack.signature("8f742231b10e8888abcd99yyyzzz85a5", "1531420618", body.encode())

    assert signed == "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503"


def test_the_signature_of_standard_webhooks():
    secret, id = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek"

    signed = signing.sign(secret, id, 1614265330, b'{"test": 2432232314}')

    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
