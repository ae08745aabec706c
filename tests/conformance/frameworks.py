"""The frameworks that the suite runs against, and the cases that each cannot pass."""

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
    hides_endings: bool = False
    """Some of its model clients do not say that a reply with calls was cut off."""
    gaps: dict[str, str] = field(default_factory=dict)
    """Why a feature is missing, by its row in the table of docs/frameworks.md."""


NO_PAUSE = dict.fromkeys(
    ["Resume in a new process", "Racing resumes", "A worker resumes it"],
    "It has no pause at a call.",
)
NO_ENDING = {"No call of a reply that was cut off runs": "A call does not say how its reply ended."}

FRAMEWORKS = [
    Framework("LangChain", "langchain", "langchain"),
    Framework("LangGraph", "langgraph", "langgraph"),
    Framework(
        "OpenAI Agents",
        "openai_agents",
        "openai-agents",
        drops_repeated_ids=True,
        gaps=NO_ENDING,
    ),
    Framework("Pydantic AI", "pydantic_ai", "pydantic-ai-slim"),
    Framework("Agent Framework", "agent_framework", "agent-framework-core"),
    Framework("LlamaIndex", "llamaindex", "llama-index-core"),
    Framework(
        "AutoGen", "autogen", "autogen-agentchat", waits=True, hides_endings=True, gaps=NO_PAUSE
    ),
    Framework(
        "Claude", "claude", "claude-agent-sdk", apart=True, drops_repeated_ids=True, gaps=NO_ENDING
    ),
    Framework(
        "CrewAI",
        "crewai",
        "crewai",
        waits=True,
        apart=True,
        gaps=NO_PAUSE
        | NO_ENDING
        | {"Many turns on one thread": "A task does not see the tasks of an earlier kickoff."},
    ),
    Framework(
        "Hermes",
        "hermes",
        "hermes-agent",
        serial=True,
        drops_repeated_ids=True,
        waits=True,
        apart=True,
        gaps=NO_PAUSE
        | NO_ENDING
        | {"An answer that is sent back": "The turn is over by then, so it is withheld."},
    ),
]

QUIET = {
    "AGENT_FRAMEWORK_USER_AGENT_DISABLED": "true",
    "AUTOGEN_DISABLE_RUNTIME_TRACING": "true",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_TRACKING": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_ERROR_REPORTING": "1",
    "DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "ENABLE_INSTRUMENTATION": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
}
"""The environment that turns each framework's telemetry off."""
