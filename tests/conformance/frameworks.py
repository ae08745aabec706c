"""The frameworks that the suite runs against."""

from importlib import import_module

NAMES = [
    "langchain",
    "langgraph",
    "openai_agents",
    "pydantic_ai",
    "agent_framework",
    "llamaindex",
    "autogen",
    "claude",
    "crewai",
    "hermes",
]
FRAMEWORKS = [import_module(f"conformance.traits.{name}").FRAMEWORK for name in NAMES]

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
