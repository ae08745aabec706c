from conformance.traits import NO_PAUSE, Framework

FRAMEWORK = Framework(
    "CrewAI",
    "crewai",
    "crewai",
    waits=True,
    apart=True,
    partly={
        "The reviewer sees the model's reasoning": (
            "CrewAI drops the text that comes with a native tool call, unless the model streams."
        ),
        "An interrupted turn is remembered": "A task has no history, so a note tells the model.",
    },
    gaps=NO_PAUSE
    | {"Many turns on one thread": "A task does not see the tasks of an earlier kickoff."},
)
