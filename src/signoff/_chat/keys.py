"""The keys of a post. One that was ignored could confirm a call that its user meant to edit."""

from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import BaseModel, ConfigDict, StrictBool

from signoff._chat.posts import Answer, Refusal
from signoff._core.values import Args, shorten

_OF_AN_ANSWER = ("approved", "editedArgs", "editedInput", "editedArguments")


class GivenAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    approved: StrictBool
    reason: str | None = None
    # With an alias, Pydantic would let the field's own name pass in JSON, and ignore its value.
    editedArgs: Args | None = None

    def to(self, confirmation: str) -> Answer:
        return Answer(confirmation, self.approved, self.editedArgs, self.reason)


def check_others(others: Iterable[str] | None, where: str, *ours: str) -> None:
    """An application may post keys of its own, unless they look like `ours` or an answer's."""
    known = {name.lower(): name for name in (*ours, *_OF_AN_ANSWER)}
    for key in others or ():
        for close in get_close_matches(key[:50].lower().replace("_", ""), known, n=1, cutoff=0.8):
            advice = "An answer holds its own `approved`, `reason` and `editedArgs`."
            if known[close] in ours and known[close] != key:
                advice = f"Did you mean `{known[close]}`?"
            elif known[close] in ours:
                advice = "It belongs in `forwardedProps`."
            raise Refusal(400, f"{where} cannot have the key `{shorten(key, 50)}`. {advice}")
