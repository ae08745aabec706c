import asyncio
import inspect
import json

from claude_agent_sdk import ClaudeAgentOptions, create_sdk_mcp_server, tool
from pydantic import TypeAdapter
from stand_ins import anthropic_events, serve

from signoff.adapters.claude import SignoffAgent

from conformance.runners import RunnerDriver

ASIDES = ("<system-reminder>", "Continue from where you left off")


def model(world, agent):
    def respond(body):
        said = []
        for message in body["messages"]:
            content = message["content"]
            for block in [{"text": content}] if isinstance(content, str) else content:
                if "tool_use_id" in block:
                    result, _, aside = _text(block["content"]).partition("<system-reminder>")
                    said += [("tool", result.split("hook error: ")[-1].strip()), ("system", aside)]
                elif text := block.get("text", "").strip():
                    said.append(("system" if text.startswith(ASIDES) else message["role"], text))
        tools = {each["name"].split("__")[-1]: each["name"] for each in body.get("tools", ())}
        if not isinstance(reply := world.reply(agent, said, tools), str):
            reply = [
                (id, tools.get(name, name if name[0].isupper() else f"mcp__shop__{name}"), args)
                for id, name, args in reply
            ]
        ending = "max_tokens" if world.ending == "length" else world.ending
        return anthropic_events(body["model"], reply, world.says, world.thinks, ending)

    return serve(respond)


def reaching(address):
    """Whatever else the CLI might send goes to the stand-in, which takes no such request."""
    proxy = {"HTTPS_PROXY": address, "NO_PROXY": "127.0.0.1"}
    return {"ANTHROPIC_BASE_URL": address, "ANTHROPIC_API_KEY": "none", **proxy}


def _text(content):
    if isinstance(content, str):
        return content
    return "".join(each.get("text", f"<{each['type']}>") for each in content)


def served(function):
    async def handler(args):
        is_async = inspect.iscoroutinefunction(function)
        result = await (function(**args) if is_async else asyncio.to_thread(function, **args))
        text = json.dumps(result) if isinstance(result, dict) else result
        return {"content": [{"type": "text", "text": text}]}

    return tool(function.__name__, function.__doc__, TypeAdapter(function).json_schema())(handler)


class Driver(RunnerDriver):
    def plain(self, name, tools, /, **more):
        given = {
            "tools": [],
            "mcp_servers": {"shop": create_sdk_mcp_server("shop", tools=[*map(served, tools)])},
            "allowed_tools": ["mcp__shop"],
            "env": reaching(model(self.world, name)),
            "cwd": self.world.folder,
        }
        return ClaudeAgentOptions(**given | more)

    def build(self, name, tools):
        return SignoffAgent(self.world.so, self.plain(name, tools), name=name, **self.world.options)
