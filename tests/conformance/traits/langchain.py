from conformance.traits import Framework

FRAMEWORK = Framework("LangChain", "langchain", "langchain")
