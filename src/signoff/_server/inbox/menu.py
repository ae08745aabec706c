"""The main menu. A new page is a module in `pages/`, a template and a line here."""

from typing import NamedTuple

from signoff._display.translations import N_

EVERYONE = ("reviewer", "admin", "auditor")


class MenuItem(NamedTuple):
    path: str
    label: str
    icon: str
    roles: tuple[str, ...] = EVERYONE
    """Who is shown the link. The page itself checks who may open it."""
    section: str = ""


ITEMS = (
    MenuItem("/", N_("Inbox"), "inbox"),
    MenuItem("/runs", N_("Runs"), "runs"),
    MenuItem("/account/away", N_("Away"), "clock", ("reviewer", "admin")),
    MenuItem("/dashboard", N_("Dashboard"), "chart", ("admin", "auditor")),
    MenuItem("/audit", N_("Audit log"), "log", ("admin", "auditor")),
    MenuItem("/admin/policy", N_("Policy"), "shield", ("admin", "auditor"), N_("Manage")),
    MenuItem("/admin/people", N_("People"), "people", ("admin",), N_("Manage")),
    MenuItem("/admin/channels", N_("Channels"), "bell", ("admin",), N_("Manage")),
    MenuItem("/admin/tokens", N_("Tokens"), "key", ("admin",), N_("Manage")),
)
DEMO_CHAT = MenuItem("/chat", N_("Customer’s chat"), "chat", section=N_("Demo"))
