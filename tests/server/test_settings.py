"""The settings file."""

import re

import pytest

from support import ROOT, internals
from support.cli import signoff

EXAMPLE = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/server.md").read_text("utf-8"), re.S)[1]


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.setenv("OIDC_SECRET", "s3cret")

    def save(text):
        (path := tmp_path / "server.yaml").write_bytes(text.encode())
        return path

    return save


def test_the_manuals_example_reads_alike_however_it_is_saved(save):
    def load(text):
        return internals.load_settings(save(text))

    clean = load(EXAMPLE)

    assert clean.oidc.client_secret.get_secret_value() == "s3cret"
    assert load("\ufeff\r\n" + EXAMPLE.replace("\n", " \r\n")) == clean
    assert load("# Nothing yet.\n") == load("passwords: true")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("public_url: example.com", "whole address"),
        ("pubic_url: https://example.com", "public_url"),
        ("passwords: false", "nobody could sign in"),
        ("passwords: false\noidc: {issuer: 'https://a.test', client_id: a}", "allowed_domains"),
        ("oidc: {issuer: 'https://a.test', client_id: a, allowed_domains: '*.a.test'}", "in full"),
        (
            "oidc: {issuer: 'https://accounts.google.com', client_id: a, admin_groups: it}",
            "Google sends no groups",
        ),
        (
            "oidc: {issuer: 'https://login.microsoftonline.com/common/v2.0', client_id: a}",
            "your own tenant",
        ),
        ("limits: {token: often}", "Give a rate"),
        ("trusted_proxies: [proxy.internal]", "IP address"),
        ("oidc: {issuer: 'https://example.com', client_id: '${UNSET}'}", "UNSET is not set"),
        ("oidc: {issuer: 'https://example.com', client_secret: '${OIDC_SECRET}'}", "client_id"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is(save, text, words):
    refusal = signoff("channels", "list", "--config", save(text)).refusal

    assert words in refusal
    assert "s3cret" not in refusal
