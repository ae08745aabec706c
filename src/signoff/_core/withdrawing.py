"""The tool with which a model takes back a call that is pending in another turn."""

from typing import Any

NAME = "withdraw_call"
ARGUMENT = "review_id"
DEFINITION: dict[str, Any] = {
    "name": NAME,
    "description": (
        "Take back a call of yours that is still pending, so that it never runs. Use it only if "
        "the user no longer wants that call, or wants another in its place."
    ),
    "parameters": {
        "type": "object",
        "properties": {
            ARGUMENT: {"type": "string", "description": "The review that the call's result names."}
        },
        "required": [ARGUMENT],
    },
}
