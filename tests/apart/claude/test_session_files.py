"""The CLI's session file, which it writes late."""

import asyncio

from claude_agent_sdk import ClaudeAgentOptions

from signoff.adapters._claude.sessions import Sessions


def test_an_entry_that_was_found_once_is_found_again(tmp_path):
    (file := tmp_path / "session.jsonl").write_text('{"type": "assistant", "uuid": "a"}\n')
    sessions = Sessions(ClaudeAgentOptions())

    async def look_twice():
        return [await sessions.wait_for(str(file), "a") for _ in range(2)]

    assert asyncio.run(look_twice()) == [None, None]  # Else it raises `Invalid`.
