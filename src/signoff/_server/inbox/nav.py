"""The places in the menu. A new page is a module in `pages/`, a template and a line here."""

from typing import NamedTuple

from signoff._display.translations import N_

EVERYONE = ("reviewer", "admin", "auditor")


class Place(NamedTuple):
    path: str
    label: str
    icon: str
    roles: tuple[str, ...] = EVERYONE
    """Who is shown the link. The page itself checks who may come in."""
    section: str = ""


PLACES = (
    Place("/", N_("Inbox"), "inbox"),
    Place("/runs", N_("Runs"), "runs"),
    Place("/account/away", N_("Away"), "clock", ("reviewer", "admin")),
    Place("/dashboard", N_("Dashboard"), "chart", ("admin", "auditor")),
    Place("/audit", N_("Audit log"), "log", ("admin", "auditor")),
    Place("/admin/policy", N_("Policy"), "shield", ("admin", "auditor"), N_("Manage")),
    Place("/admin/people", N_("People"), "people", ("admin",), N_("Manage")),
    Place("/admin/channels", N_("Channels"), "bell", ("admin",), N_("Manage")),
    Place("/admin/tokens", N_("Tokens"), "key", ("admin",), N_("Manage")),
)
