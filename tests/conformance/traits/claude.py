from conformance.traits import Framework

FRAMEWORK = Framework(
    "Claude",
    "claude",
    "claude-agent-sdk",
    apart=True,
    drops_repeated_ids=True,
    partly={
        "A mixed parallel batch": "With a permission callback, its reviews may come one by one.",
        "Resume in a new process": "A call of the CLI's own sub-agent waits in place.",
        "A gated agent behaves as the bare one": (
            "After a pause the CLI checks the call again, and tells its model to continue."
        ),
        "No call of a reply that was cut off runs": (
            "The CLI does not tell how a reply of its own sub-agent ended."
        ),
    },
)
