from conformance.traits import Framework

FRAMEWORK = Framework("LlamaIndex", "llamaindex", "llama-index-core")
