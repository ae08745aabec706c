from conformance.traits import Framework

FRAMEWORK = Framework(
    "AutoGen",
    "autogen",
    "autogen-agentchat",
    partly={"No call of a reply that was cut off runs": "Its Ollama client does not tell."},
)
