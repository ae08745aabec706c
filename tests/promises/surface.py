"""All that users may rely on, as text. Run this file to write the snapshots anew."""

import ast
import inspect
import json
import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack, get_args, get_origin

import typer.main
from pydantic import BaseModel

import signoff
from signoff import _cli, chat, testing
from signoff._backends.protocol import ROUTES
from signoff._server.api import openapi

ROOT = Path(__file__).resolve().parents[2]
PREFACE = """# Reference

This page lists Signoff's public Python names and commands. Any name that is not listed may change.
The page is generated from the code, and a test keeps it up to date. For details, use `help()` and
`--help`. See also [the glossary](glossary.md), [the HTTP API](http.md) and
[the changelog](../CHANGELOG.md).
"""


def snapshots():
    return {
        ROOT / "docs/reference.md": "\n".join([PREFACE, *python(), *adapters(), *commands()]),
        Path(__file__).with_name("openapi.json"): http(),
    }


def http():
    return json.dumps(openapi.document(ROUTES, ""), indent=1, sort_keys=True) + "\n"


def python():
    with TemporaryDirectory() as folder, signoff.Signoff(f"sqlite:///{folder}/any.db") as so:
        parts = {name: part for name, part in vars(so).items() if not name.startswith("_")}
    yield "## Python\n"
    yield from section("Signoff", signoff.Signoff)
    for name, part in sorted(parts.items()):
        yield from section(f"so.{name}", type(part), made=False)
    for name in sorted(set(signoff.__all__) - {"Signoff"}):
        yield from section(name, getattr(signoff, name), made=name == "Limits")
    for name in testing.__all__:
        yield from section(f"testing.{name}", getattr(testing, name))
    yield "### chat\n\nSee [approvals in a chat](chat.md).\n\n```text"
    yield f"chat_router{signature(chat.chat_router, skip=0)}"
    yield f"ChatRouter.end_waits{signature(chat.ChatRouter.end_waits)}\n```\n"


def section(title, kind, made=True):
    lines = (
        [f"{kind.__name__}{signature(kind.__init__)}"] if made and "__init__" in vars(kind) else []
    )
    if issubclass(kind, BaseModel):
        lines = [", ".join([*kind.model_fields, *kind.model_computed_fields])]
    elif is_dataclass(kind) and not made:
        lines = [", ".join(each.name for each in fields(kind))]
    elif issubclass(kind, BaseException):
        attributes = [*inspect.signature(kind.__init__).parameters][1:]
        held = ", ".join(each for each in attributes if each not in ("args", "kwargs", "message"))
        base = next(each for each in kind.__mro__[1:] if each.__name__[0] != "_")
        lines = [f"{kind.__name__}({base.__name__})" + (f": {held}" if held else "")]
    for name, member in inspect.getmembers_static(kind):
        function = member.fget if isinstance(member, property) else member
        is_ours = str(getattr(function, "__module__", "")).startswith("signoff")
        if name[0] != "_" and is_ours and name != "model_rebuild":
            shape = "" if function is not member else signature(function)
            lines.append(f"{'async ' * inspect.iscoroutinefunction(function)}.{name}{shape}")
    about = (vars(kind).get("__doc__") or "").partition("\n")[0]
    yield "\n".join([f"### {title}\n", *[about + "\n"] * bool(about), "```text", *lines, "```\n"])


def signature(function, skip=1):
    """With no types, and with the keys of `**options` spelled out."""
    shown, named = [], False
    for each in [*inspect.signature(function).parameters.values()][skip:]:
        hint = each.annotation if each.kind is each.VAR_KEYWORD else None
        hint = eval(hint, function.__globals__) if isinstance(hint, str) else hint
        keys = get_args(hint)[0].__annotations__ if get_origin(hint) is Unpack else ()
        if (keys or each.kind is each.KEYWORD_ONLY) and not named:
            shown.append("*")
        named |= bool(keys) or each.kind in (each.KEYWORD_ONLY, each.VAR_POSITIONAL)
        if keys:
            shown += [f"{key}=…" for key in keys]
        else:
            shown.append(str(each.replace(annotation=each.empty)))
    return f"({', '.join(shown)})"


def adapters():
    """Read as text, since their frameworks do not all install together."""
    yield "## Adapters\n\nSee [frameworks](frameworks.md) for their `**options`.\n\n```text"
    for path in sorted((ROOT / "src/signoff/adapters").glob("[a-z]*.py")):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        [public] = [ast.literal_eval(n.value) for n in tree.body if "__all__ =" in ast.unparse(n)]
        for name in public:
            yield from outline(f"{path.stem}.{name}", find(name, path))
    yield from outline("Any SignoffAgent with start", find("Runner", path))
    yield "```\n"


def find(name, path):
    for source in (path, *sorted(path.parent.glob("_*.py")), *sorted(path.parent.glob("_*/*.py"))):
        for node in ast.parse(source.read_text(encoding="utf-8")).body:
            if getattr(node, "name", None) == name:
                return node
    raise LookupError(name)


def outline(title, node):
    def shape(function):
        for each in ast.walk(function.args):
            if isinstance(each, ast.arg):
                each.annotation = None
        return f"({re.sub('^self(, )?', '', ast.unparse(function.args))})"

    if not isinstance(node, ast.ClassDef):
        yield title + shape(node)
        return
    methods = {each.name: each for each in node.body if hasattr(each, "args")}
    yield title + (shape(methods["__init__"]) if " " not in title else "")
    yield from (f"  .{name}{shape(each)}" for name, each in methods.items() if name[0] != "_")


def commands():
    yield "## Command line\n\n| `signoff` … | |\n|---|---|"
    yield from command_rows(typer.main.get_command(_cli.build()), [])
    yield ""


def command_rows(command, path):
    for name, below in getattr(command, "commands", {}).items():
        yield from command_rows(below, [*path, name])
    if not hasattr(command, "commands"):
        words = [
            " ".join(each.opts + each.secondary_opts)
            if each.opts[0][0] == "-"
            else each.name.upper()
            for each in command.params
        ]
        takes = f" `{' '.join(words)}`" if words else ""
        yield f"| **{' '.join(path)}**{takes} | {command.help.splitlines()[0]} |"


if __name__ == "__main__":
    for place, text in snapshots().items():
        place.write_text(text, encoding="utf-8")
