"""What the suite must know of each framework without importing it, such as its gaps."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Framework:
    title: str
    name: str
    """Of its adapter, its module in `drivers/` and its example."""
    package: str
    waits: bool = False
    """It has no pause, so its driver blocks until the decision."""
    apart: bool = False
    """It needs an environment of its own, and runs only with `--framework`."""
    serial: bool = False
    """It makes the calls of a batch one after another, so their reviews come that way too."""
    drops_repeated_ids: bool = False
    """It loses a call whose id was used before, so the suite asks only that none starts twice."""
    partly: dict[str, str] = field(default_factory=dict)
    """What is left out of a feature whose tests pass, by its row."""
    gaps: dict[str, str] = field(default_factory=dict)
    """Why a feature is missing, by its row in the table of docs/frameworks.md."""


NO_PAUSE = dict.fromkeys(
    [
        "Resume in a new process",
        "Two processes resume at once",
        "A worker resumes it",
        "A rewind",
        "Asking the agent",
        "A new message leaves a review waiting",
        "A live chat",
    ],
    "The framework cannot pause at a call.",
)
NO_ENDING = {"Calls in a cut-off reply do not run": "A call does not say how its reply ended."}
