"""Installed outside the checkout with no extra, as a user would, the README's example runs."""

import os
import re
import shutil
import subprocess
import sys
import venv

import pytest

from support import ROOT

pytestmark = pytest.mark.timeout(900)

INBOX = r"""
import re, subprocess, sys
import httpx2

command = [sys.executable.removesuffix("python") + "signoff", "serve", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        link = next(line.strip() for line in server.stdout if "secret=" in line)
        browser = httpx2.Client(follow_redirects=True, trust_env=False, timeout=60)
        form = dict(re.findall(r'name="(\w+)" value="([^"]*)"', browser.get(link).text))
        browser.post(link, data=form | {"name": "ana"})
        print(browser.get(link.partition("/setup")[0] + "/reviews/" + sys.argv[1]).text)
    finally:
        server.terminate()
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_from_a_wheel_and_from_a_git_url(tmp_path):
    source, home = tmp_path / "source", tmp_path / "home"
    shutil.copytree(ROOT / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.com"
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(*git, *words, cwd=source)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", source, cwd=tmp_path)
    venv.create(home, symlinks=os.name == "posix")
    python = home / "bin" / "python"
    pip = sys.executable, "-m", "pip", "--python", python
    example = re.search("```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[1]

    for place, origin in enumerate([next(tmp_path.glob("*.whl")), f"git+{source.as_uri()}"]):
        (folder := tmp_path / str(place)).mkdir()
        run(*pip, "install", "--no-compile", "-c", ROOT / "constraints.txt", origin, cwd=folder)

        assert "waits" in run(python, "-c", example, cwd=folder)
        [id] = re.findall("[0-9a-f]{16}", run(home / "bin/signoff", "reviews", "list", cwd=folder))
        assert "Refund an order" in run(python, "-c", INBOX, id, cwd=folder)
        run(home / "bin/signoff", "reviews", "approve", id, cwd=folder)
        assert "Refunded" in run(python, "-c", example, cwd=folder)
        run(*pip, "uninstall", "--yes", "signoff", cwd=folder)
