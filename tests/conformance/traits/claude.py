from conformance.traits import Framework

FRAMEWORK = Framework(
    "Claude",
    "claude",
    "claude-agent-sdk",
    apart=True,
    drops_repeated_ids=True,
    partly={
        "Parallel calls with different decisions": (
            "With a permission callback, reviews may open one at a time."
        ),
        "Resume in a new process": "A call by the CLI's own sub-agent blocks, and cannot pause.",
        "The agent behaves as it does without Signoff": (
            "After a pause the CLI checks the call again, and tells its model to continue."
        ),
        "Calls in a cut-off reply do not run": (
            "The CLI does not report how a reply from its own sub-agent ended."
        ),
        "A live chat": "Once `withdraw_call` has been offered, the CLI lists it in later turns.",
    },
)
