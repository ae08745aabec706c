from conformance.traits import Framework

FRAMEWORK = Framework(
    "AutoGen",
    "autogen",
    "autogen-agentchat",
    partly={
        "Calls in a cut-off reply do not run": "Its Ollama client does not say how a reply ended."
    },
)
