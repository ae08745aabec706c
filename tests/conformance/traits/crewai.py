from conformance.traits import NO_PAUSE, Framework

FRAMEWORK = Framework(
    "CrewAI",
    "crewai",
    "crewai",
    waits=True,
    apart=True,
    partly={
        "The reviewer sees the model's reasoning": (
            "CrewAI drops what a model says beside a native call, unless the model streams."
        ),
        "An interrupted turn is remembered": "A task has no history, so it is told in a note.",
    },
    gaps=NO_PAUSE
    | {"Many turns on one thread": "A task does not see the tasks of an earlier kickoff."},
)
