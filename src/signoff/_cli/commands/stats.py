"""`signoff stats`."""

from collections.abc import Callable
from typing import Annotated

import typer

from signoff._cli import output
from signoff._cli.options import Json, Since, Until, Url
from signoff._cli.store import connect
from signoff._core.insight import Figures
from signoff._display import figures

app = typer.Typer()

_COLUMNS = ("reviews", "approved", "edited", "rejected", "expired", "median", "p95", "backlog")


@app.command()
def stats(
    by: Annotated[
        str, typer.Option(help="tool, agent, rule, reviewer, day, week, month or context.NAME.")
    ] = "tool",
    since: Since = None,
    until: Until = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Show what was asked and decided, in the last 30 days unless you say otherwise."""
    with connect(url) as so:
        found = so.stats(since=since, until=until, by=by)
    if as_json:
        return output.print_json(found)
    output.say(f"From {output.local_time(found.since)} to {output.local_time(found.until)}\n")
    rows = [
        _row(each.name, each)
        for each in found.groups
        if each.reviews or each.calls or each.backlog or each.samples
    ]
    columns = [found.by, *_COLUMNS, "oldest", "no person", "wrong samples"]
    output.table(columns, [*rows, _row("(all)", found.total)])
    if found.groups_left_out:
        output.say(f"\nNot listed: {found.groups_left_out:,} more, with the fewest rejections.")
    if found.advised:
        output.say(
            f"\nThe model's advice agreed with {found.agreed:,} of {found.advised:,} decisions."
        )
    for sign in found.stamping:
        output.say(f"\nWorth a look: {sign.text}")
    return None


def _row(name: str | None, it: Figures) -> list[str | None]:
    rates = (it.approve_rate, it.edit_rate, it.reject_rate, it.expiry_rate)
    counts = (it.approved, it.edited, it.rejected, it.expired)
    return [
        name,
        f"{it.reviews:,}",
        *(
            None if r is None else f"{n:,} ({figures.share(r)})"
            for n, r in zip(counts, rates, strict=True)
        ),
        _length(it.median_seconds, figures.length),
        _length(it.p95_seconds, figures.at_most),
        f"{it.backlog:,}",
        _length(it.oldest_seconds, figures.at_least),
        None if it.unattended_rate is None else figures.share(it.unattended_rate),
        f"{it.samples_wrong:,} of {it.samples:,}" if it.samples else None,
    ]


def _length(seconds: float | None, rounded: Callable[[float], tuple[str, str]]) -> str | None:
    return None if seconds is None else " ".join(rounded(seconds))
