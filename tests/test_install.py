"""Installed outside the checkout with no extra, the README's example and the demo run."""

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

DEMO = r"""
import re, subprocess, sys
import httpx2

command = [sys.executable.removesuffix("python") + "signoff", "demo"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
    try:
        link = next(line.strip() for line in demo.stdout if "secret=" in line and "chat" in line)
        options = {"headers": {"Accept-Language": "zh-CN"}, "trust_env": False, "timeout": 60}
        browser = httpx2.Client(follow_redirects=True, **options)
        page = browser.get(link)
        for kind in ("js", "css"):
            browser.get(f"{page.url}/page.{kind}").raise_for_status()
        browser.headers["X-CSRF-Token"] = re.search(r'name="csrf" value="(\w+)"', page.text)[1]
        said = {"id": "m", "role": "user", "parts": [{"type": "text", "text": "Refund my teapot"}]}
        print(page.text, browser.post(f"{page.url}/ai-sdk", json={"id": "c", "message": said}).text)
    finally:
        demo.terminate()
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
        if place == 0:  # Its sample data takes a while.
            chat = run(python, "-X", "utf8", "-c", DEMO, cwd=folder)
            assert ("示例商店" in chat, "tool-approval-request" in chat) == (True, True)
        run(*pip, "uninstall", "--yes", "signoff", cwd=folder)
