from conformance.traits import Framework

FRAMEWORK = Framework("LangGraph", "langgraph", "langgraph")
