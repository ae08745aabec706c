"""Any other approval system, through requests and results that are signed as Standard Webhooks."""

import secrets
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError, model_validator

from signoff._channels.channel import (
    Approvals,
    CallbackHandler,
    Form,
    Instance,
    Reply,
    Request,
    Signer,
)
from signoff._channels.failures import Failure
from signoff._channels.message import Message
from signoff._channels.options import HIDDEN, OPTIONAL, Url, mistake
from signoff._channels.transport import signing
from signoff._channels.transport.http import Response
from signoff._core import clock
from signoff._core.errors import Invalid
from signoff._core.translatable import say


class _Person(BaseModel):
    id: str
    comment: str | None = None


class _Result(BaseModel):
    id: str
    digest: str
    status: Literal["pending", "approved", "rejected", "withdrawn"]
    people: list[_Person] = []

    def instance(self) -> Instance:
        signers = [Signer([person.id], person.comment or "") for person in self.people]
        return Instance(self.status, signers, digest=self.digest)


class _Callback(BaseModel):
    data: _Result


class Bpm(Approvals):
    url: Url = HIDDEN
    secret: signing.Keys = HIDDEN
    callback_secret: signing.Keys = HIDDEN
    status_url: Url | None = OPTIONAL
    """Where a result is confirmed, and asked for if its callback is lost."""

    per_minute = None
    names_people = True
    keeps_id = True

    @property
    def fetches(self) -> bool:
        return self.status_url is not None

    def fits(self, message: Message) -> bool:
        return len(message.text()) <= 10_000

    def check(self) -> str:
        self._post(self.url, "channel.test", secrets.token_hex(16), {})
        return "The endpoint accepted an event of type channel.test."

    def create(self, form: Form) -> str:
        text = {"title": form.message.title, "fields": form.fields}
        self._post(self.url, "approval.requested", form.id, {"id": form.id} | text | form.data)
        return form.id

    def fetch(self, instance: str) -> Instance:
        assert self.status_url
        asked = self._post(
            self.status_url, "approval.queried", secrets.token_hex(16), {"id": instance}
        )
        try:
            result = _Result.model_validate_json(asked.content)
        except ValidationError as error:
            words = say("The answer from `status_url` is no result: {why}.", why=_faults(error))
            raise Failure(words) from None
        if result.id != instance:
            raise Failure(say("The answer from `status_url` is about another request."))
        return result.instance()

    def withdraw(self, instance: str, why: str) -> bool:
        self._post(self.url, "approval.withdrawn", f"{instance}w", {"id": instance, "why": why})
        return True

    def receive(self, request: Request, handler: CallbackHandler) -> Reply:
        signing.verify(self.callback_secret, request.headers, request.body)
        try:
            result = _Callback.model_validate_json(request.body).data
        except ValidationError as error:
            raise Invalid(f"This is not a result: {_faults(error)}.") from None
        if self.fetches:
            handler.instance_changed(result.id)
        else:
            handler.instance_decided(result.id, result.instance())
        return Reply({})

    def _post(self, url: str, type: str, id: str, data: dict[str, Any]) -> Response:
        payload = {"type": type, "timestamp": clock.now().isoformat(), "data": data}
        return signing.post(self.http, url, self.secret, f"msg_{id}", payload)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if set(self.secret) & set(self.callback_secret):
            raise mistake(
                "`callback_secret` must differ from `secret`, or whoever can check a request "
                "could also approve it."
            )
        return self


def _faults(error: ValidationError) -> str:
    faults = error.errors(include_input=False)[:3]
    return "; ".join(f"{'.'.join(map(str, e['loc'])) or 'body'}: {e['msg']}" for e in faults)
