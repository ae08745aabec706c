"""Reading an identity provider's claims: who a person is, and whether the settings admit them."""

from collections.abc import Iterable, Mapping
from typing import Any

from signoff._accounts.sign_on import Profile
from signoff._core import values
from signoff._core.errors import Forbidden
from signoff._core.people import Role, folded
from signoff._core.translatable import say
from signoff._server.settings import OidcSettings


class Claims:
    def __init__(self, settings: OidcSettings, claims: Mapping[str, Any]) -> None:
        self._settings, self._claims = settings, claims
        self.subject = values.fingerprint(claims["iss"], claims["sub"])
        self._is_google = settings.is_google or "hd" in claims

    @property
    def is_partial(self) -> bool:
        """Whether the provider's UserInfo endpoint may have claims that the ID token lacks."""
        # Google and Entra ID (known by its `tid` claim) put all their claims in the ID token.
        if self._settings.is_google or "tid" in self._claims:
            return False
        wanted = self._settings.name_claim, self._settings.groups_claim, "email_verified"
        return any(_claim(self._claims, name) is None for name in wanted if name)

    def completed(self, userinfo: Mapping[str, Any]) -> "Claims":
        more = dict(userinfo)
        if more.get("email") != self._claims.get("email", more.get("email")):
            more.pop("email_verified", None)  # It is about a different address.
        return Claims(self._settings, {**more, **self._claims})

    def name(self) -> str:
        """A new account's name. The policy gives groups by name, so users must not pick it."""
        settings = self._settings
        name = _claim(self._claims, settings.name_claim)
        if not isinstance(name, str) or not name.strip():
            raise Forbidden(
                say(
                    "{provider} sent no “{claim}” to know you by. An admin can set "
                    "“oidc.name_claim” to one that it sent: {sent}.",
                    provider=settings.label,
                    claim=settings.name_claim,
                    sent=", ".join(sorted(self._claims)),
                )
            )
        if settings.name_claim != "email":
            return name.strip()
        if email := self._email():
            return email
        if self._verified() is not None:
            why = say(
                "{provider} has not verified the address {address}. Have it verified there first.",
                provider=settings.label,
                address=name,
            )
        elif "tid" in self._claims:
            why = say(
                "{provider} did not say that the address {address} is verified. Ask an admin to "
                "add the optional claim “xms_edov” to the application's ID token.",
                provider=settings.label,
                address=name,
            )
        else:
            why = say(
                "{provider} did not say that the address {address} is verified. If people cannot "
                "change their address there, an admin can set “oidc.trust_email”.",
                provider=settings.label,
                address=name,
            )
        raise Forbidden(why)

    def profile(self) -> Profile:
        settings, groups = self._settings, self._groups()
        given: dict[Role, list[str]] = {
            "admin": settings.admin_groups,
            "auditor": settings.auditor_groups,
        }
        roles = {role: _overlap(names, groups or ()) for role, names in given.items() if names}
        return Profile(self._email(), groups, roles)

    def refusal(self, name: str) -> str | None:
        """Why the settings do not admit this person, whose account is or would be `name`."""
        settings = self._settings
        if (
            "*" in settings.allowed_groups
            or _overlap(settings.admitted_groups, self._groups() or ())
            or self._domain() in settings.allowed_domains
            or any(
                folded(each) in (folded(name), self._email()) for each in settings.allowed_people
            )
        ):
            return None
        if settings.admitted_groups and self._sent_groups() is None:
            return say(
                "{name} is in no group that may use this server: {provider} sent no “{claim}”. "
                "Ask an admin to add you to a group, or to have that claim sent.",
                name=name,
                provider=settings.label,
                claim=settings.groups_claim,
            )
        return say(
            "{name} is in no group or domain that may use this server. Ask an admin.",
            name=self._email() or name,
        )

    def _verified(self) -> bool | None:
        """Whether the email is verified, or None if unknown. Entra ID's claim is `xms_edov`."""
        for name in ("email_verified", "xms_edov"):
            if (said := self._claims.get(name)) is not None:
                return str(said).lower() in ("true", "1")
        return None

    def _email(self) -> str | None:
        """The address, if it is known to be theirs. Links that decide reviews are mailed to it."""
        email, verified = self._claims.get("email"), self._verified()
        trusted = self._settings.trust_email if verified is None else verified
        is_address = isinstance(email, str) and "@" in email.strip()[1:-1]
        return str(email).strip().lower() if trusted and is_address else None

    def _domain(self) -> str:
        # A private Google account can have a company's address, and keeps it after leaving.
        if self._is_google:
            return str(self._claims.get("hd", "")).lower()
        return (self._email() or "").rpartition("@")[2]

    def _sent_groups(self) -> Any:
        claim = self._settings.groups_claim
        return claim and _claim(self._claims, claim)

    def _groups(self) -> list[str] | None:
        """The person's groups, or None if groups do not come from this provider."""
        claim, sent = self._settings.groups_claim, self._sent_groups()
        if claim is None or (sent is None and self._is_google):
            return None
        elsewhere = claim in (self._claims.get("_claim_names") or ())
        if sent is None and (elsewhere or (claim == "groups" and self._claims.get("hasgroups"))):
            # Keeping the account's old groups would let someone stay in one that they have left.
            raise Forbidden(
                say(
                    "You are in more groups than {provider} can send, so it sent none. Your "
                    "account is unchanged. Ask an admin to have it send only the groups that are "
                    "assigned to this application.",
                    provider=self._settings.label,
                )
            )
        # A provider may leave the claim out for someone who is in no group.
        listed = sent if isinstance(sent, list) else [sent]
        return [_group_name(group) for group in listed if isinstance(group, str)]


def _group_name(group: str) -> str:
    """Keycloak sends `it` as the path `/it`. The rest of a path stays: `/sales/it` is not `it`."""
    return group.removeprefix("/")


def _overlap(configured: Iterable[str], groups: Iterable[str]) -> bool:
    return not {folded(_group_name(each)) for each in configured}.isdisjoint(map(folded, groups))


def _claim(claims: Mapping[str, Any], name: str) -> Any:
    """Look up a claim by its whole name, which may be a URL, or else as a dotted path."""
    outer, _, inner = name.partition(".")
    if name not in claims and isinstance(claims.get(outer), dict):
        return _claim(claims[outer], inner)
    return claims.get(name)
