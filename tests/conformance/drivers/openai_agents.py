import json
from inspect import isfunction

import agents.mcp.server  # noqa: F401  Slow to import, so each forked process inherits it.
import httpx2
from agents import Agent, OpenAIChatCompletionsModel, function_tool
from openai import AsyncOpenAI

from signoff.adapters.openai_agents import SignoffAgent

from conformance.runners import RunnerDriver
from conformance.world import words


def chat_model(respond):
    """The SDK's real model for Chat Completions. `respond` gives a message and why it ended."""

    def serve(request):
        message, ending = respond(body := json.loads(request.content))
        usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
        reply = {"id": "reply", "created": 1, "model": "scripted", "usage": usage}
        if not body.get("stream"):
            choice = {"index": 0, "message": {"role": "assistant"} | message}
            return httpx2.Response(
                200, json=reply | {"choices": [choice | {"finish_reason": ending}]}
            )
        deltas = [{"reasoning_content": message.get("reasoning_content")}]
        deltas += [{"content": word} for word in words(message.get("content") or "")]
        calls = enumerate(message.get("tool_calls", ()))
        deltas += [{"tool_calls": [each | {"index": index}]} for index, each in calls]
        choices = [*({"delta": each} for each in deltas), {"delta": {}, "finish_reason": ending}]
        chunks = (json.dumps(reply | {"choices": [{"index": 0} | each]}) for each in choices)
        return httpx2.Response(
            200, text="".join(f"data: {each}\n\n" for each in [*chunks, "[DONE]"])
        )

    http = httpx2.AsyncClient(transport=httpx2.MockTransport(serve))
    client = AsyncOpenAI(
        api_key="none", base_url="http://127.0.0.1", http_client=http, max_retries=0
    )
    return OpenAIChatCompletionsModel("scripted", client)


def tool_calls(calls):
    return [
        {"id": id, "type": "function", "function": {"name": tool, "arguments": json.dumps(args)}}
        for id, tool, args in calls
    ]


def model(world, agent):
    def respond(body):
        messages = [(each["role"], str(each.get("content") or "")) for each in body["messages"]]
        tools = [each["function"]["name"] for each in body.get("tools", ())]
        if isinstance(reply := world.reply(agent, messages, tools), str):
            return {"content": reply}, "stop"
        beside = {"content": world.says, "reasoning_content": world.thinks}
        return beside | {"tool_calls": tool_calls(reply)}, world.ending or "tool_calls"

    return chat_model(respond)


def plain(world, name, tools, **more):
    tools = [function_tool(each) if isfunction(each) else each for each in tools]
    return Agent(name, model=model(world, name), tools=tools, **more)


class Driver(RunnerDriver):
    def build(self, name, tools):
        return SignoffAgent(self.world.so, plain(self.world, name, tools), **self.world.options)
