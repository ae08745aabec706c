"""`signoff reviews`."""

from typing import Annotated

import typer

from signoff._cli import arguments, details, output
from signoff._cli.options import After, By, Comment, Json, Limit, Url, keyword
from signoff._cli.store import connect
from signoff._client.signoff import Signoff
from signoff._core import values
from signoff._core.batches import BatchAction
from signoff._core.digests import join, split
from signoff._core.errors import Invalid
from signoff._core.records import Review
from signoff._display import answers, records
from signoff._display.shapes import Place

app = typer.Typer()
reviews = typer.Typer(help="See what waits for a person, and decide.", no_args_is_help=True)
app.add_typer(reviews, name="reviews")

Id = Annotated[str, typer.Argument(metavar="ID", help="A review's id, or its beginning.")]
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Ids, or their beginnings.")]
_DIGEST = "As `show` printed it. Left out, you decide on the arguments as first proposed."
Digest = Annotated[str | None, typer.Option(help=_DIGEST)]
Digests = Annotated[list[str] | None, typer.Option("--digest", help=f"{_DIGEST} One for each id.")]


@reviews.command("list")
def list_(
    status: Annotated[str, typer.Option(help="pending, approved and so on, or all.")] = "pending",
    run: Annotated[str | None, typer.Option(help="Only this run's.")] = None,
    tool: Annotated[str | None, typer.Option(help="Only this tool's.")] = None,
    kind: Annotated[str | None, typer.Option(help="approval, question and so on.")] = None,
    conversation: Annotated[str | None, typer.Option(help="Only this conversation's.")] = None,
    limit: Limit = 100,
    after: After = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """List reviews, oldest first."""
    with connect(url) as so:
        start = after and _find(so, after).id
        found = so.reviews.list(
            keyword(status), run, tool, keyword(kind), limit, start, conversation
        )
    if as_json:
        output.print_json(found)
        return
    pending = keyword(status) == "pending"
    last = ["reviewers", "expires"] if pending else ["status", "opened"]
    output.table(
        ["id", "kind", "tool", "arguments", "run", *last],
        [
            [it.id, it.kind, it.tool, details.brief(it.args), it.run_id]
            + (
                [it.reviewers, it.expires_at]
                if pending
                else [details.status(it.status), it.created_at]
            )
            for it in map(records.masked, found)
        ],
        empty="No reviews are pending." if pending else "No such reviews.",
    )
    output.note_next_page(found, limit)


@reviews.command()
def show(id: Id, url: Url = None, as_json: Json = False) -> None:
    """Show a review: why it stopped, all its arguments, and what people did."""
    with connect(url) as so:
        (output.print_json if as_json else details.review)(_find(so, id))


@reviews.command()
def approve(
    ids: Ids,
    by: By,
    settings: arguments.Set = None,
    whole: arguments.Whole = None,
    comment: Comment = None,
    digests: Digests = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Let a call run, optionally with edited arguments, or accept its result."""
    with connect(url) as so:
        if len(ids) > 1 and (settings or whole):
            raise Invalid("An edit is for one review. Give a single id.")
        if len(ids) > 1 or len(digests or ()) > 1:
            _batch(so, "approve", ids, digests, by, comment, as_json)
        it, digest = _find(so, ids[0]), digests[0] if digests else None
        args = arguments.edited(it.args, it.parameters, whole, settings)
        after = so.reviews.approve(it.id, by=by, args=args, comment=comment, digest=digest)
    _report(it, after, as_json)


@reviews.command()
def reject(
    ids: Ids,
    by: By,
    comment: Comment = None,
    digests: Digests = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Refuse a call, or its result. The agent is told your comment."""
    with connect(url) as so:
        if len(ids) > 1 or len(digests or ()) > 1:
            _batch(so, "reject", ids, digests, by, comment, as_json)
        it, digest = _find(so, ids[0]), digests[0] if digests else None
        _report(it, so.reviews.reject(it.id, by=by, comment=comment, digest=digest), as_json)


@reviews.command()
def respond(
    id: Id,
    result: Annotated[
        str, typer.Argument(help="Read as the type that `show` names: text, a number or JSON.")
    ],
    by: By,
    parse: Annotated[bool, typer.Option("--parse", help="Read RESULT as JSON.")] = False,
    comment: Comment = None,
    digest: Digest = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Give a call's result yourself, or answer the agent's question."""
    with connect(url) as so:
        it = _find(so, id)
        if parse:
            given = arguments.read_json(result, "The result")
        else:
            schema = answers.schema_of(it)
            if answers.is_nothing(schema) and result != "null":
                raise Invalid(f"{it.tool} returns nothing. Give null, and your words in --comment.")
            given = arguments.value(result, Place(schema), "The answer")
        after = so.reviews.respond(it.id, given, by=by, comment=comment, digest=digest)
    _report(it, after, as_json)


@reviews.command()
def retry(
    id: Id,
    by: By,
    settings: arguments.Set = None,
    whole: arguments.Whole = None,
    comment: Comment = None,
    digest: Digest = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Run a call again, because it was interrupted before its effect or its result is wrong."""
    with connect(url) as so:
        it = _find(so, id)
        args = arguments.edited(it.args, it.parameters, whole, settings)
        after = so.reviews.retry(it.id, by=by, args=args, comment=comment, digest=digest)
    _report(it, after, as_json)


@reviews.command("ask-agent")
def ask_agent(
    id: Id,
    question: Annotated[str, typer.Argument(help="What you want to know.")],
    by: By,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Ask the agent about its call. A worker must be running, and no tool runs."""
    with connect(url) as so:
        answer = so.reviews.ask_agent(_find(so, id).id, question, by=by)
    (output.print_json if as_json else output.say)(answer)


@reviews.command()
def withdraw(
    id: Id, by: By, comment: Comment = None, url: Url = None, as_json: Json = False
) -> None:
    """Take a call back for the person who requested its run, until it starts."""
    with connect(url) as so:
        # Over HTTP this takes an application's token, which cannot look up part of an id.
        whole = so._backend.find_review_id(id) if so._backend.local else id
        it = so.reviews.withdraw(whole, by=by, comment=comment)
    if as_json:
        output.print_json(it)
    else:
        output.say(f"The call of {it.tool} is withdrawn, and review {it.id} is {it.status}.")


@reviews.command()
def assign(
    id: Id,
    by: By,
    to: Annotated[str | None, typer.Argument(help="Left out, the policy picks another.")] = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Hand a review to someone who may decide it."""
    with connect(url) as so:
        it = so.reviews.assign(_find(so, id).id, to, by=by)
    if as_json:
        output.print_json(it)
    else:
        output.say(f"Review {it.id} is assigned to {it.assignee or 'nobody'}.")


def _find(so: Signoff, prefix: str) -> Review:
    return so.reviews.get(so._backend.find_review_id(prefix))


def _batch(
    so: Signoff,
    action: BatchAction,
    ids: list[str],
    digests: list[str] | None,
    by: str,
    comment: str | None,
    as_json: bool,
) -> None:
    """Decide several reviews and exit, with status 1 if any decision was refused."""
    if digests and len(digests) != len(ids):
        raise Invalid(f"There are {len(ids)} ids. Give one --digest for each, in order, or none.")
    found = [_find(so, id) for id in ids]
    seen = digests or [
        join(values.digest(it.tool, it.proposed_args), it.stage, split(it.digest).said)
        for it in found
    ]
    digests_by_id = {it.id: digest for it, digest in zip(found, seen, strict=True)}
    outcomes = so.reviews.batch(action, digests_by_id, by=by, comment=comment)
    if as_json:
        output.print_json(
            [each.model_copy(update={"review": records.masked(each.review)}) for each in outcomes]
        )
    for each in () if as_json else outcomes:
        output.say(_status_line(each.review) if each.review else f"{each.id}: {each.message}")
    raise typer.Exit(any(each.error for each in outcomes))


def _report(before: Review, after: Review, as_json: bool) -> None:
    if as_json:
        output.print_json(after)
        return
    if lines := list(details.changes(before.args, after.args, after.secrets)):
        output.show(*lines)
    output.say(_status_line(after))


def _status_line(it: Review) -> str:
    if it.status != "pending":
        return f"Review {it.id} of {it.tool} is {it.status}."
    who = it.via or it.reviewers or "another reviewer"
    return f"Recorded. Review {it.id} of {it.tool} now waits for {who}."
