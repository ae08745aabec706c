"""What LangChain's agents and LangGraph's graphs share.

`tools` and `answers` gate a call and an answer. `compiling` fits a graph with `nodes` and `edges`,
which watch what its other parts say, and with `threads`, which keeps runs in step with its thread.
"""
