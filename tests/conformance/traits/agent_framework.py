from conformance.traits import Framework

FRAMEWORK = Framework("Agent Framework", "agent_framework", "agent-framework-core")
