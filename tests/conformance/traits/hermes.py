from conformance.traits import NO_PAUSE, Framework

FRAMEWORK = Framework(
    "Hermes",
    "hermes",
    "hermes-agent",
    serial=True,
    drops_repeated_ids=True,
    waits=True,
    apart=True,
    gaps=NO_PAUSE
    | {
        "Calls in a cut-off reply do not run": (
            "Hermes itself runs none of them, and asks its model again or ends the turn."
        )
    },
)
