"""What LangChain's agents and LangGraph's graphs share.

`tools` and `answers` gate a call and an answer. `compiling` instruments a graph: `nodes` and
`edges` wrap its other parts, `start` begins its runs, and `threads` keeps those runs in step with
the thread. `visits` and `state` connect a node to its run in the store.
"""
