"""An adapter whose framework is not installed names the extra to install."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROGRAM = """
import importlib, sys
import signoff.adapters

for package in (
    "agent agent_framework agents autogen_agentchat claude_agent_sdk crewai langchain "
    "langchain_core llama_index pydantic_ai"
).split():
    sys.modules[package] = None
for name in sys.argv[1:]:
    try:
        importlib.import_module(f"signoff.adapters.{name}")
    except ModuleNotFoundError as error:
        print(error)
"""


def test_each_adapter_names_its_extra():
    names = [each.stem for each in (ROOT / "src/signoff/adapters").glob("[a-z]*.py")]
    said = subprocess.check_output([sys.executable, "-c", PROGRAM, *names], text=True)

    extras = re.findall(r'pip install "\.\[(.+)\]"', said)
    assert extras == [name.replace("_", "-") for name in names] != []
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert set(extras) <= project["optional-dependencies"].keys()
