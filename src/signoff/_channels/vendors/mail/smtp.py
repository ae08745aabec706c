"""Sending one mail to an SMTP server, with a clear error for each way in which that can fail."""

import base64
import re
import smtplib
import ssl
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage

from signoff._channels.failures import Failure, answer_text
from signoff._channels.transport.http import TIMEOUT
from signoff._core.translatable import say

TOKEN_REFUSED = "token refused"
"""The code of a failure that a new access token may fix."""

Refusals = dict[str, tuple[int, bytes]]


@dataclass(frozen=True)
class Account:
    name: str
    secret: str = field(repr=False)
    is_token: bool = False


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: str

    def submit(
        self, mail: EmailMessage, sender: str, to: Sequence[str], account: Account | None
    ) -> Refusals:
        """Send a mail, and return the recipients that the server refused."""
        with self._failures(), closing(self._connect(sender.rpartition("@")[2])) as smtp:
            smtp.ehlo_or_helo_if_needed()
            if self.security == "starttls":
                self._require(smtp.has_extn("starttls"), _NO_STARTTLS)
                smtp.starttls(context=ssl.create_default_context())
                smtp.ehlo_or_helo_if_needed()
            if account:
                self._sign_in(smtp, account)
            self._require("".join(to).isascii() or smtp.has_extn("smtputf8"), _NO_UTF8)
            try:
                refused = smtp.send_message(mail, sender, to)
            except smtplib.SMTPRecipientsRefused as error:
                # A server that hangs up on one recipient has sent the mail to none.
                last = [*error.recipients.values()][-1]
                refused = {each: error.recipients.get(each, last) for each in to}
            with suppress(OSError):  # The mail has been accepted, even if QUIT fails.
                smtp.quit()
            return refused

    def refusal(self, refused: Refusals) -> Failure:
        """The failure for refused recipients. It is retryable if any refusal was temporary."""
        code, said = min(refused.values())
        advice = say("Check the address {to}.", to=", ".join(refused))
        return self._failure(code, said, advice)

    @property
    def _name(self) -> str:
        return say("The mail server {host}:{port}", host=self.host, port=self.port)

    def _connect(self, domain: str) -> smtplib.SMTP:
        if self.security == "tls":
            # Left to itself, smtplib would accept any certificate.
            trust = ssl.create_default_context()
            return smtplib.SMTP_SSL(self.host, self.port, domain, timeout=TIMEOUT, context=trust)
        return smtplib.SMTP(self.host, self.port, domain, timeout=TIMEOUT)

    def _sign_in(self, smtp: smtplib.SMTP, account: Account) -> None:
        offered = smtp.esmtp_features.get("auth", "").upper().split()
        try:
            if account.is_token:
                self._require("XOAUTH2" in offered, _NO_OAUTH)
                proof = f"user={account.name}\1auth=Bearer {account.secret}\1\1"
                _authenticate(smtp, "XOAUTH2", proof)
            elif "PLAIN" in offered and not (account.name + account.secret).isascii():
                _authenticate(smtp, "PLAIN", f"\0{account.name}\0{account.secret}")
            else:
                self._require(bool({"PLAIN", "LOGIN", "CRAM-MD5"} & {*offered}), _NO_PASSWORDS)
                smtp.login(account.name, account.secret)
        except smtplib.SMTPAuthenticationError as error:
            # Its words could repeat what was sent, so only their status code is kept.
            status = re.match(r"\d\.\d{1,3}\.\d{1,3}\b", _text(error.smtp_error))
            advice = _CHECK_TOKEN if account.is_token else _CHECK_PASSWORD
            failure = self._failure(error.smtp_code, status[0] if status else "", advice)
            failure.code = None if failure.retryable else TOKEN_REFUSED
            raise failure from None

    def _require(self, offered: bool, why: str) -> None:
        if not offered:
            raise Failure(say("{server} cannot be used: {why}", server=self._name, why=why))

    def _failure(self, code: int, said: bytes | str, advice: str) -> Failure:
        busy = code < 500
        advice = say("It may be busy.") if busy else advice
        return Failure(answer_text(self._name, code, _text(said), advice), retryable=busy)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except smtplib.SMTPResponseException as error:
            advice = say("Check `sender`, and that the account may send as that address.")
            raise self._failure(error.smtp_code, error.smtp_error, advice) from None
        except ssl.SSLCertVerificationError as error:
            words = say(
                "{server} has a certificate that cannot be trusted ({why}). Check that it is for "
                "`host`. For a private authority, set SSL_CERT_FILE.",
                server=self._name,
                why=error.verify_message.rstrip("."),
            )
            raise Failure(words) from None
        except OSError as error:
            words = say(
                "{server} cannot be reached: {why}. Check `host`, `port` and `security`.",
                server=self._name,
                why=error,
            )
            raise Failure(words, retryable=True) from None


_NO_STARTTLS = say("it offers no STARTTLS, so nothing was sent. Check `security` and `port`.")
_NO_OAUTH = say("it offers no sign-in with OAuth. Check `host` and `port`, or give a `password`.")
_NO_PASSWORDS = say(
    "it offers no sign-in with a password. Use `oauth`, or remove `username` and `password`."
)
_NO_UTF8 = say("it takes only addresses in ASCII. Give the recipient another address.")
_CHECK_PASSWORD = say(
    "Check `username` and `password`. If the service has turned passwords off, as Microsoft 365 "
    "and Gmail do, use `oauth`."
)
_CHECK_TOKEN = say(
    "It refused the OAuth token. Check that the app may send as this mailbox, and that the "
    "mailbox allows SMTP sign-in."
)


def _authenticate(smtp: smtplib.SMTP, mechanism: str, proof: str) -> None:
    """smtplib's own `auth` takes only ASCII, and counts a 503 as success."""
    encoded = base64.b64encode(proof.encode()).decode()
    if len(encoded) < 490:
        code, said = smtp.docmd("AUTH", f"{mechanism} {encoded}")
    else:  # Microsoft's tokens do not fit in a command's 512 bytes (RFC 4954, section 4).
        code, said = smtp.docmd("AUTH", mechanism)
        if code == 334:
            code, said = smtp.docmd(encoded)
    if code == 334:  # Gmail sends its refusal as a challenge, which wants an empty answer.
        code, said = smtp.docmd("")
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, said)


def _text(said: bytes | str) -> str:
    return " ".join((said.decode(errors="replace") if isinstance(said, bytes) else said).split())
