"""What an operator writes about channels, and what they are told of a mistake."""

import codecs

import pytest

from signoff import Invalid

from support import internals
from support.vendors.endpoint import key

SECRET = key("s3cret")
HOOK = f"type: webhook, url: 'http://127.0.0.1:9/hook', secret: {SECRET}"
BOT = "type: wecom-bot, url: 'http://127.0.0.1:9/send?key=s3cret'"
SLACK = "type: slack, base_url: 'http://127.0.0.1:9', token: s3cret, signing_secret: s3cret"
MAIL = "type: mail, host: a.example, sender: a@example.com"
APP = "client_id: c, client_secret: s3cret"
AI = "type: wecom-ai-bot, url: 'ws://127.0.0.1:9', bot_id: b, secret: s3cret"


@pytest.fixture
def load(tmp_path):
    def read(text):
        (path := tmp_path / "signoff.yaml").write_bytes(
            text if type(text) is bytes else text.encode()
        )
        return internals.load_settings(path)

    return read


def test_a_file_as_windows_saves_it_and_people_type_it_reads_as_a_clean_one(load):
    text = (
        "Language: 中文\n\nChannels:\n  运维:\n    Type: WeCom_Bot\n    URL: http://localhost:9/x\n"
        "    Groups: finance, legal\n    Digest-After: 5\n"
        "People:\n  ana: {WeCom: 007, Language: EN-us}\n  bo:\n"
    )
    found = load(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())

    channel = found.channels["运维"]
    assert (channel.type, channel.digest_after) == ("wecom-bot", 5)
    assert channel.groups == ["finance", "legal"]
    assert (found.id_of("ana", channel), found.id_of("bo", channel)) == ("007", None)
    assert [found.language_of(channel, name) for name in ("ana", "bo")] == ["en", "zh-Hans"]


def test_an_id_under_a_channels_own_name_outranks_the_one_for_its_vendor(load):
    found = load(
        f"channels: {{a: {{{SLACK}}}, b: {{{SLACK}}}}}\npeople: {{ana: {{slack: U1, b: U2}}}}"
    )

    assert [found.id_of("ana", channel) for channel in found.channels.values()] == ["U1", "U2"]
    assert found.name_of(["U1"], found.channels["b"]) is None


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("ops: {type: webhok}", "line 2: there is no type `webhok`. Did you mean `webhook`?"),
        ("ops: {url: x}", "line 2: this channel has no `type`. The types are: apprise, bpm"),
        ("ops:", "line 2: a channel is a set of"),
        ("ops:\n    type: webhook\n    secert: s3cret", "line 4: unknown key `secert`. Did you"),
        ("ops: {type: webhook, url: 'https://a.example'}", "`secret` is missing"),
        ("ops: {type: webhook, url: 'https://a.example', secret: s3cret!}", "openssl rand"),
        ("ops: {type: wecom-bot, url: 'a.example/s3cret'}", "`url` is not an address"),
        ("ops: {type: wecom-bot, url: 'http://a.example/s3cret'}", "not encrypted"),
        ("ops: {type: wecom-bot, url: '${NOT_SET_ANYWHERE}'}", "NOT_SET_ANYWHERE is not set"),
        (f"ops: {{{HOOK}, events: review.open}}", "Did you mean `review.opened`?"),
        (f"ops: {{{BOT}, events: run.finished}}", "no event `run.finished`"),
        (f"a/b: {{{BOT}}}", "letters, digits"),
        (f"a: {{{AI}}}\n  b: {{{AI}}}", "line 3: `a` uses this bot too"),
        (f"ops: {{{BOT}}}\npeople: {{ana: {{wecon: a}}}}", "line 3: unknown key `wecon`. Did"),
        (f"ops: {{{BOT}}}\npeople: {{ana: {{wecom: '@all'}}}}", "one person's id"),
        (f"ops: {{{BOT}}}\npeople: {{ana: {{slack: 'U1><!here'}}}}", "one person's id"),
        (f"ops: {{{BOT}}}\npeople: {{ana: {{mail: 'a@b.c, d@e.f'}}}}", "one mail address"),
        (f"ops: {{{BOT}}}\npeople: {{ana: {{language: fr}}}}", "Use en or zh"),
        (f"ops: {{{SLACK}}}\npeople: {{ana: {{slack: U1}}, bo: {{slack: U1}}}}", "who decided"),
        ("m: {type: mail, host: a.example, sender: nobody}", "must be a mail address"),
        ("m: {type: mail, host: 'a.example:587', sender: a@b.c}", "A port goes in `port`"),
        (f"m: {{{MAIL}, to: a@b.c d@e.f}}", "commas between them"),
        (f"m: {{{MAIL}, language: fr}}", "must be en or zh"),
        (f"m: {{{MAIL}, link_valid_for: 3}}", "with a unit"),
        (f"m: {{{MAIL}, username: a, password: “s3cret”}}", "`password` is in curly quotes"),
        (f"m: {{{MAIL}}}\npeople: {{ana: {{mail: a@b.c.}}}}", "one mail address"),
        (f"m: {{{MAIL}, username: a, password: s3cret, security: none}}", "password would travel"),
        (f"m: {{{MAIL}, oauth: {{{APP}, tenant: t}}, security: none}}", "token would travel"),
        (f"m: {{{MAIL}, oauth: {{{APP}, tenant: t}}, password: s3cret}}", "Remove one"),
        (f"m: {{{MAIL}, oauth: {{{APP}}}}}", "needs a `tenant`"),
        (f"m: {{{MAIL}, oauth: {{{APP}, token_url: 'http://a.example'}}}}", "not encrypted"),
        (f"m: {{{MAIL}, oauth: {{client_id: c, tenant: t}}}}", "needs a `client_secret`"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_no_secret(load, lines, said):
    with pytest.raises(Invalid) as refusal:
        load(f"channels:\n  {lines}\n")

    assert said in str(refusal.value)
    assert "s3cret" not in str(refusal.value)
    assert SECRET not in str(refusal.value)
