from conformance.traits import Framework

FRAMEWORK = Framework("Pydantic AI", "pydantic_ai", "pydantic-ai-slim")
