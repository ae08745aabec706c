from conformance.traits import Framework

FRAMEWORK = Framework(
    "OpenAI Agents",
    "openai_agents",
    "openai-agents",
    drops_repeated_ids=True,
    partly={
        "Calls in a cut-off reply do not run": (
            "The SDK's models for LiteLLM and any-llm do not say how a reply ended."
        )
    },
)
