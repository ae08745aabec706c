"""`chat_app.py` in a uvicorn process, and a small client of the AI SDK's stream."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import common  # noqa: F401 - It puts `support` on the path.
import httpx2

from signoff import Signoff

from support import eventually, free_port

POLICY = Path(__file__).with_name("chat_policy.yaml")


@contextmanager
def serving(url, env):
    """Gives the process and its address, once it answers."""
    Signoff(url, policy=POLICY).close()
    address = f"http://127.0.0.1:{(port := free_port())}"
    command = [sys.executable, "-m", "uvicorn", "--factory", "chat_app:create", "--port", str(port)]
    command += ["--app-dir", POLICY.parent, "--log-level", "warning"]

    def answers():
        assert process.poll() is None, "The chat's server has exited."
        with suppress(httpx2.TransportError):
            return httpx2.get(address)

    with subprocess.Popen(command, env=os.environ | env | {"SIGNOFF_URL": url}) as process:
        try:
            eventually(answers, 120)
            yield process, address
        finally:
            process.kill()


def signed_in(conversation):
    return {"x-user": f"user-of-{conversation}"}


async def texts(response):
    async for line in response.raise_for_status().aiter_lines():
        if line.startswith("data: {"):
            chunk = json.loads(line.removeprefix("data: "))
            assert chunk["type"] != "error", chunk
            if chunk["type"] == "text-delta":
                yield chunk["delta"]


async def say(http, route, conversation, words):
    """Yields the text of the answer as it comes."""
    parts = [{"type": "text", "text": words}]
    message = {"id": secrets.token_hex(8), "role": "user", "parts": parts}
    body = {"id": conversation, "trigger": "submit-message", "messages": [message]}
    async with http.stream("POST", route, json=body, headers=signed_in(conversation)) as response:
        async for text in texts(response):
            yield text
