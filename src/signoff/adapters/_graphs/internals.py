"""LangGraph's private names that have no public equivalent. If one is removed, the import fails."""

from langgraph._internal import _config, _constants, _runnable
from langgraph.graph import _branch, state

CHECKPOINTER = _constants.CONFIG_KEY_CHECKPOINTER
DURABILITY = _constants.CONFIG_KEY_DURABILITY
READ = _constants.CONFIG_KEY_READ
RESUMING = _constants.CONFIG_KEY_RESUMING
RUNTIME = _constants.CONFIG_KEY_RUNTIME
SCRATCHPAD = _constants.CONFIG_KEY_SCRATCHPAD
SEND = _constants.CONFIG_KEY_SEND
STREAM = _constants.CONFIG_KEY_STREAM
TASK = _constants.CONFIG_KEY_TASK_ID

BranchSpec = _branch.BranchSpec
RunnableCallable = _runnable.RunnableCallable
ensure_config = _config.ensure_config
trigger_of = state._CHANNEL_BRANCH_TO.format
"""The channel that makes a node run, by the node's name."""
