"""Finds repeated corrections that point to a flaw in a tool or a prompt, not in the policy."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from signoff._advice.reviewed_calls import ReviewedCall
from signoff._core import values
from signoff._core.insight import Suggestion
from signoff._policy import novelty

_OFTEN, _MOST, _MOST_COMMENTS = 3, 5, 1000


def parameters(cases: Sequence[ReviewedCall]) -> Iterator[Suggestion]:
    """The parameters that people often edit."""
    calls = Counter(case.tool for case in cases)
    edits = Counter((case.tool, name) for case in cases for name in case.changed)
    for (tool, name), count in edits.most_common(_MOST):
        if count >= _OFTEN:
            yield Suggestion(
                code="parameter",
                text=f"People edited `{name}` in {count:,} of {calls[tool]:,} calls of {tool}. "
                "Its description may need work.",
                values={"tool": tool, "parameter": name, "count": count, "of": calls[tool]},
            )


def reasons(cases: Sequence[ReviewedCall]) -> Iterator[Suggestion]:
    """Common reasons for rejections. A comment joins a group if it shares half its words."""
    rejected = [case for case in cases if case.verdict == "rejected" and case.comment]
    groups: defaultdict[frozenset[str], list[ReviewedCall]] = defaultdict(list)
    for case in rejected[:_MOST_COMMENTS]:
        if words := novelty.words(case.comment or ""):
            alike = (each for each in groups if 4 * len(each & words) > len(each) + len(words))
            groups[next(alike, words)].append(case)
    for group in sorted(groups.values(), key=len, reverse=True)[:_MOST]:
        if len(group) >= _OFTEN:
            [(comment, _)] = Counter(case.comment or "" for case in group).most_common(1)
            comment, tools = values.shorten(comment, 200), sorted({case.tool for case in group})
            yield Suggestion(
                code="reason",
                text=f"{len(group):,} calls of {', '.join(tools)} were rejected for a reason like "
                f"“{comment}”. Tell the agent, or check it in the tool.",
                values={"tools": tools, "comment": comment, "count": len(group)},
            )
