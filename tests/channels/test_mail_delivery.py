"""Getting mail to a real SMTP server: encryption, signing in, headers and refused recipients."""

import json
import re
import ssl
from email.header import decode_header, make_header

import pytest
import trustme

from signoff._server.settings import Settings

from support import eventually
from support.cli import signoff
from support.office import PEOPLE
from support.vendors.mail import Entra, Google, Smtp

ANA = {"ana": PEOPLE["ana"]}
MODES = pytest.mark.parametrize("security", ["starttls", "tls"])
SIGN_INS = pytest.mark.parametrize("issuer", [None, Entra], ids=["password", "oauth"])


@pytest.fixture
def certified(tmp_path, monkeypatch):
    """Makes a server's TLS context. Signoff trusts one authority, and no stranger."""
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    def context(name="127.0.0.1", stranger=False):
        made = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        (trustme.CA() if stranger else trusted).issue_cert(name).configure_cert(made)
        return made

    return context


@pytest.fixture
def try_out(tmp_path):
    def run(channel):
        config = tmp_path / "signoff.yaml"
        config.write_text(json.dumps({"channels": {"mail": channel}, "people": ANA}))
        return signoff("channels", "test", "mail", "--config", config)

    return run


@MODES
@SIGN_INS
def test_a_review_is_mailed_over_tls(office, fake, certified, security, issuer):
    smtp = fake(Smtp, certified(), security == "tls", issuer and fake(issuer))
    shop = office({"mail": smtp.settings(security=security)}, people=ANA)
    shop.refund()
    shop.wait_until_sent()

    assert [post.to for post in smtp.posts] == ["ana@example.com"]
    assert smtp.posts[0].link.startswith(f"{shop.url}/decide/")


@MODES
@SIGN_INS
@pytest.mark.parametrize(
    ("flaw", "said"), [({"stranger": True}, "local issuer"), ({"name": "other.test"}, "mismatch")]
)
def test_no_secret_goes_to_a_server_whose_certificate_is_wrong(
    fake, certified, try_out, security, issuer, flaw, said
):
    smtp = fake(Smtp, certified(**flaw), security == "tls", issuer and fake(issuer))

    refusal = try_out(smtp.settings(security=security)).refusal

    assert re.search(f"certificate that cannot be trusted .*{said}", refusal)
    assert (smtp.sign_ins, smtp.mails) == ([], [])


@SIGN_INS
@pytest.mark.parametrize(
    ("security", "said"), [("starttls", "offers no STARTTLS"), ("tls", "`port` and `security`")]
)
def test_nor_to_one_that_does_not_encrypt(fake, try_out, issuer, security, said):
    smtp = fake(Smtp, None, False, issuer and fake(issuer))

    assert said in try_out(smtp.settings(security=security)).refusal
    assert (smtp.sign_ins, smtp.mails) == ([], [])


@pytest.mark.parametrize("kind", [Entra, Google])
def test_a_token_is_kept_until_it_is_old_or_refused_and_is_never_logged(
    office, fake, clock, log, kind
):
    issuer = fake(kind)
    smtp = fake(Smtp, None, False, issuer)
    shop = office({"mail": smtp.settings()})

    def tokens_asked_after_a_review():
        review = shop.refund()
        shop.wait_until_sent()
        assert [(each.status, each.attempts) for each in shop.deliveries(review)] == [
            ("sent", 1)
        ] * 2
        return len(issuer.calls)

    assert tokens_asked_after_a_review() == 1
    clock.advance("50m")
    assert tokens_asked_after_a_review() == 1
    clock.advance("6m")
    assert tokens_asked_after_a_review() == 2
    issuer.tokens.clear()
    assert tokens_asked_after_a_review() == 3
    assert "s3cret" not in log() + repr(shop.served.server.app.state.channels.channels)


def test_a_refresh_token_that_is_replaced_is_not_used_again(office, fake, clock):
    issuer = fake(Google)
    smtp = fake(Smtp, None, False, issuer)
    shop = office({"mail": smtp.settings()}, people=ANA)
    issuer.troubles = [{"access_token": issuer.new_token(), "refresh_token": "s3cret-next"}]
    issuer.GRANT = issuer.GRANT | {"refresh_token": "s3cret-next"}

    for _ in range(3):
        shop.refund()
        shop.wait_until_sent()
        clock.advance("1h")

    assert len(issuer.calls) >= 3
    assert not shop.health("mail").troubled


def test_mail_waits_for_a_token_endpoint_that_is_down(office, fake, clock):
    issuer = fake(Entra)
    smtp = fake(Smtp, None, False, issuer)
    issuer.troubles = [(503, "<html>"), (400, {"error": "temporarily_unavailable"})]
    shop = office({"mail": smtp.settings()})
    shop.refund()
    shop.wait_until_sent()
    assert (shop.health("mail").waiting, smtp.mails) == (2, [])

    clock.advance(29)
    eventually(lambda: len(smtp.mails) == 2)


@pytest.mark.parametrize(
    ("kind", "oauth", "more", "said"),
    [
        (Entra, {"client_secret": "not the/s3cret"}, {}, "AADSTS7000215.*the secret's value"),
        (Google, {"refresh_token": "old-s3cret"}, {}, "invalid_grant.*Get a new one"),
        (Entra, {}, {"username": "bo@example.com"}, r"535 \(5.7.3\).*send as this mailbox"),
        (Google, {}, {"username": "bo@example.com"}, r"535 \(5.7.3\).*send as this mailbox"),
    ],
)
def test_a_refused_sign_in_is_explained_with_no_secret(fake, try_out, kind, oauth, more, said):
    issuer = fake(kind)
    smtp = fake(Smtp, None, False, issuer)

    refusal = try_out(smtp.settings(oauth=issuer.settings(**oauth), **more)).refusal

    assert re.search(said, refusal)
    assert not re.search("s3cret|Trace ID|may be temporary", refusal)


def test_a_server_that_wants_the_other_kind_of_sign_in_says_which(fake, try_out):
    issuer = fake(Entra)
    modern, old = fake(Smtp, None, False, issuer), fake(Smtp)

    with_password = modern.settings(oauth=None, username="signoff", password="s3cret")
    assert "Use `oauth`" in try_out(with_password).refusal
    with_token = old.settings(oauth=issuer.settings(), password=None)
    assert "give a `password`" in try_out(with_token).refusal


@pytest.mark.parametrize(
    ("host", "oauth", "url"),
    [
        (
            "smtp.office365.com",
            {"tenant": "example.com"},
            "https://login.microsoftonline.com/example.com/oauth2/v2.0/token",
        ),
        ("smtp.gmail.com", {"refresh_token": "s3cret"}, "https://oauth2.googleapis.com/token"),
    ],
)
def test_microsoft_and_google_need_no_token_url(host, oauth, url):
    mail = {"type": "mail", "host": host, "sender": "a@example.com", "oauth": Entra.CLIENT | oauth}

    assert Settings(channels={"mail": mail}).channels["mail"].oauth.endpoint(host) == url


def test_a_password_need_not_be_ascii(fake, try_out):
    smtp = fake(Smtp)
    smtp.password = "pässwört-密码"

    assert try_out(smtp.settings(password=smtp.password)).out.startswith("mail works.")


@pytest.mark.parametrize(
    "name", ["Müller, Hans", "财务部审批系统（请勿回复此邮件），华东区共享服务中心"]
)
def test_names_subjects_and_long_lines_arrive_as_written_in_seven_bits(office, fake, name):
    address = "signoff@notifications.finance.a-company-with-a-long-name.onmicrosoft.example"
    smtp = fake(Smtp)
    shop = office({"mail": smtp.settings(sender=f"{name} <{address}>")}, people=ANA, language="zh")
    question = "可以给 Zoë Müller 退款 250 € 吗？订单 A1 已经 在 上海 仓库 签收 ✓"
    review = shop.paused(lambda run: run.ask(question))
    shop.refund(note="长" * 900 + "\n.\n" + "x" * 1500)
    shop.wait_until_sent()

    asked, long = smtp.mails
    assert [(each.display_name, each.addr_spec) for each in asked["From"].addresses] == [
        (name, address)
    ]
    assert question in asked["Subject"]
    assert question in str(make_header(decode_header(dict(asked.raw_items())["Subject"])))
    assert f"<{review.id}@{address.partition('@')[2]}>".encode() in smtp.raw[0]
    assert "长" * 900 in long.get_body("plain").get_content()
    for raw in smtp.raw:
        assert raw.isascii()
        assert max(map(len, raw.split(b"\r\n"))) <= 998


@pytest.mark.parametrize("offered", [True, False])
def test_an_address_that_is_not_ascii_needs_a_server_that_takes_it(fake, try_out, offered):
    smtp = fake(Smtp, None, False, None, {"enable_SMTPUTF8": offered})

    result = try_out(smtp.settings(to="张三@例子.example"))

    assert [post.to for post in smtp.posts] == ["张三@例子.example"] * offered
    assert offered or "only addresses in ASCII" in result.refusal


@pytest.mark.parametrize("shared", [None, ["ana@example.com", "bo@example.com"]])
@pytest.mark.parametrize("answer", ["450 4.2.0 Greylisted", "550 5.1.1 No such user"])
def test_one_refused_recipient_is_not_lost_and_the_other_gets_one_mail(
    office, fake, clock, shared, answer
):
    smtp = fake(Smtp)
    smtp.refusals["ana@example.com"] = [answer]
    shop = office({"mail": smtp.settings(to=shared)})
    shop.refund()
    shop.wait_until_sent()
    assert [post.to for post in smtp.posts] == ["bo@example.com"]
    [trouble] = shop.health("mail").troubled
    assert answer[4:] in trouble.error

    clock.advance(29)
    shop.wait_until_sent()

    if answer.startswith("450"):
        assert [post.to for post in smtp.posts] == ["bo@example.com", "ana@example.com"]
    else:
        assert (shop.health("mail").failed, len(smtp.posts)) == (1, 1)
        assert "ana@example.com" in trouble.error
