"""`signoff policy`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from signoff._backends.protocol import require_local
from signoff._cli import output
from signoff._cli.options import By, Json, Url
from signoff._cli.store import connect, connect_for_policy
from signoff._core import clock, text_files
from signoff._core.errors import Invalid, NotFound, SignoffError
from signoff._core.policy import Names
from signoff._policy.rules import Policy

if TYPE_CHECKING:
    from signoff._policy.simulation import Report

app = typer.Typer()
policy = typer.Typer(help="Check, try and publish a policy.", no_args_is_help=True)
app.add_typer(policy, name="policy")

File = Annotated[Path, typer.Argument(help="The policy file.", show_default=False)]

_OUTCOMES = {
    "deny": "denied",
    "review": "asked before",
    "verify": "verified after",
    "sample": "sampled",
    "allow": "let through",
}


@policy.command()
def check(file: File, url: Url = None) -> None:
    """Find the mistakes in a policy file. If there is a store, its names are checked too."""
    _load(file, quiet=True)
    found = _load(file, known=(known := _known_names(url)))
    for agent, tools in known.idle_options.items() if known else ():
        for tool in tools:
            whose = f"the agent {agent}" if agent else "an agent"
            output.note(f"warning: {whose} has options for `{tool}`, but no such tool.")
    rules = output.count_of(len(found.rules), "rule")
    groups = output.count_of(len(found.groups), "group")
    output.say(f"{file} is valid: {rules}, {groups}, default {found.default}.")


@policy.command()
def apply(file: File, by: By, url: Url = None) -> None:
    """Publish a policy. Running processes follow it from their next call."""
    _load(file, quiet=True)  # So that a broken file does not leave a new, empty store behind.
    with connect_for_policy(url, file) as so:
        for warning in so.policy.apply(file, by=by).warnings:
            output.note(warning)
        output.say(f"{file} is now the policy of {so._backend.url}.")


@policy.command()
def show(url: Url = None, as_json: Json = False) -> None:
    """Print the file of the current policy."""
    with connect(url) as so:
        if (current := so.policy.get()) is None:
            raise NotFound("This store has no policy. Publish one with `signoff policy apply`.")
    if as_json:
        output.print_json(current)
    else:
        output.say("\n".join(current.source.splitlines()))


@policy.command("test")
def run_cases(
    file: File,
    cases: Annotated[
        Path | None, typer.Option(help="The cases. Else NAME.test.yaml beside NAME.yaml.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run the cases kept beside a policy, and fail if one does. It needs no store."""
    from signoff._policy.case_files import run

    rules = _load(file)
    named, cases = cases, cases or file.with_suffix(f".test{file.suffix}")
    if not named and not cases.exists():
        raise NotFound(
            f"There are no cases at {cases}. Name yours with --cases, or write that file:\n"
            "cases:\n  - {tool: refund, args: {amount: 1500}, expect: review}"
        )
    results = run(rules, cases)
    failed = sum(bool(result.problems) for result in results)
    if as_json:
        output.print_json([asdict(result) for result in results])
    else:
        for result in results:
            said = "; ".join(result.problems) or "passed, but a condition could not be checked"
            if result.problems or result.unevaluable:
                output.say(
                    f"{cases}, line {result.line}: {result.name}: {said}.\n  {result.reason}"
                )
        fired = {name for result in results for name in result.rules}
        if idle := [rule.name for rule in rules.rules if rule.name not in fired and not rule.count]:
            output.say(f"No case fires: {', '.join(idle)}.")
        output.say(f"{len(results) - failed} passed, {failed} failed.")
    raise typer.Exit(1 if failed else 0)


@policy.command()
def simulate(
    file: File,
    conversations: Annotated[
        Path | None,
        typer.Option(help="JSON Lines in the OpenAI chat format. Else the store's history."),
    ] = None,
    since: Annotated[
        str | None, typer.Option(help="Only the stored runs of the last 7d, say.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(help="A policy file to compare with. Else the current policy.")
    ] = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Replay past calls against a policy, and show what it would do. Nothing is changed."""
    from signoff._policy import simulation
    from signoff._policy.conversations import Conversations
    from signoff._publishing import recordings

    if since and conversations:
        raise Invalid("A file of conversations has no times. Leave out --since.")
    new, start = _load(file), clock.now() - clock.duration(since, "--since") if since else None
    current = _load(against, quiet=True) if against else _current(url, needed=not conversations)
    if conversations:
        report = simulation.simulate(new, played := Conversations(conversations), current)
        if skipped := played.unreadable:
            output.note(
                f"Left out {output.count_of(len(skipped), 'call')} whose arguments are not a JSON "
                f"object within the limits. The first is in {skipped[0]}."
            )
    else:
        with connect(url) as so:
            scored = new.reads_risk or bool(current and current.reads_risk)
            calls = recordings.calls(require_local(so._backend), start, scored)
            report = simulation.simulate(new, calls, current)
    if as_json:
        output.print_json(asdict(report))
    else:
        _print_report(report, str(against or "the current policy"))


@policy.command()
def sample(url: Url = None) -> None:
    """Take the periodic samples that are due. A worker does this by itself."""
    with connect(url) as so:
        output.say(f"Opened {output.count_of(so.policy.sample(), 'sample')}.")


@policy.command()
def learn(by: By, url: Url = None, as_json: Json = False) -> None:
    """Fit the risk model on the stored decisions. A worker then keeps it up to date."""
    with connect(url) as so:
        model = so.policy.learn(by=by)
    if as_json:
        figures = model.model_dump(exclude={"weights", "bias", "tenants"})
        output.print_json(figures | ({"tenants": len(model.tenants)} if model.tenants else {}))
        return
    output.say(
        f"Learned from {model.decisions:,} decisions, of which {model.wrong:,} corrected a call."
    )
    if model.tenants:
        count = output.count_of(len(model.tenants), "tenant")
        output.say(f"Each tenant learns from its own decisions, and {count} had enough.")
    if model.auroc is not None:
        output.say(
            f"On runs left out of the fit, its AUROC is {model.auroc:.2f}. Guessing is 0.50."
        )


@policy.command()
def suggest(url: Url = None, as_json: Json = False) -> None:
    """Suggest policy changes that past decisions support, with evidence. None is applied."""
    with connect(url) as so:
        found = so.policy.suggest()
    if as_json:
        output.print_json(found)
        return
    for each in found:
        output.say(each.text)
        if effect := each.effect:
            output.say(
                f"Of the latest {effect.calls:,} calls, {effect.asked[1]:,} would wait "
                f"(now {effect.asked[0]:,}) and {effect.sampled[1]:,} be sampled (now "
                f"{effect.sampled[0]:,}).\n"
            )
        output.say(each.diff or "")
    if not found:
        output.say(
            "Nothing to suggest yet. To loosen a rule takes about 400 approvals with no edit."
        )


@policy.command()
def schema() -> None:
    """Print the JSON Schema of a policy file, for editors."""
    from signoff._policy.file import json_schema

    print(json.dumps(json_schema(), indent=2))


def _load(file: Path, *, quiet: bool = False, known: Names | None = None) -> Policy:
    from signoff._policy import loading

    loaded = loading.load(text_files.read_text(file), str(file), known, every=True)
    for warning in () if quiet else loaded.warnings:
        output.note(warning)
    return loaded.policy


def _known_names(url: str | None) -> Names | None:
    try:
        with connect(url) as so:
            return so._backend.known_names()
    except SignoffError as error:
        if url:
            raise
        if not isinstance(error, NotFound):
            output.note(f"The names of tools and agents were not checked. {error}")
        return None


def _current(url: str | None, *, needed: bool) -> Policy | None:
    """The store's policy, which is empty if it has none. None if there is no store."""
    from signoff._policy import loading

    try:
        with connect(url) as so:
            published = so.policy.get()
    except NotFound:
        if needed or url:
            raise
        return None
    return loading.load(published.source, "The current policy").policy if published else Policy()


def _print_report(report: "Report", other: str) -> None:
    total, answers, known = (
        sum(report.calls.values()),
        sum(report.answers.values()),
        report.labelled,
    )
    also = f" and {output.count_of(answers, 'final answer')}" if answers else ""
    output.say(
        f"Played {output.count_of(total, 'call')}{also} in {output.count_of(report.runs, 'run')}."
    )
    if not report.runs:
        return
    output.say(f"{_share(report.runs_asked, report.runs)} runs would wait for a person.\n")
    columns = ["outcome", "calls", "share", "final answers"][: 4 if answers else 3]
    rows = [
        [words, f"{n:,}", f"{n / (total or 1):.1%}", f"{report.answers[action]:,}"][: len(columns)]
        for action, words in _OUTCOMES.items()
        for n in [report.calls[action]]
    ]
    output.table(columns, rows)
    print()
    columns = ["rule", "action", "calls", "unevaluable", "wrong"][: 5 if known.calls else 4]
    counts = [[r.name, r.action, r.calls, r.unevaluable, r.wrong] for r in report.rules]
    output.table(columns, [row[: len(columns)] for row in counts], empty="No rules.")
    if known.calls:
        output.say(
            f"\nOf the calls with a verdict it stops {_share(known.stopped, known.calls)}, "
            f"and of the wrong ones {_share(known.wrong_stopped, known.wrong)}."
        )
    if report.changes:
        output.say(f"\nWhat differs from {other}:")
        moves = [[c.before, c.after, c.calls, c.example] for c in report.changes]
        output.table(["before", "after", "calls", "for example"], moves)
    elif report.changes is not None:
        output.say(f"\nNothing differs from {other}.")


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / (whole or 1):.1%})"
