"""The parts of the LlamaIndex adapter."""
