"""Refuses SDK options that would bypass the gate, and derives those that Signoff needs."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions

from signoff import Invalid

_OWN_SESSION = ("resume", "continue", "session-id", "resume-session-at", "no-session-persistence")


def check(options: ClaudeAgentOptions, refuse: Callable[[str | None, str], None]) -> None:
    """Refuse unsafe options.

    `refuse` raises if a rule could stop the named tool, or with None any tool.
    """
    flags, settings = options.extra_args, _settings(options)
    chosen = options.resume, options.continue_conversation, options.session_id
    if any(chosen) or options.resume_session_at or flags.keys() & _OWN_SESSION:
        raise Invalid(
            "Signoff chooses the session, and needs it kept. Give `start` a `conversation` instead."
        )
    envs = [os.environ | options.env, *(each.get("env", {}) for each in settings)]
    simple = {str(each.get("CLAUDE_CODE_SIMPLE", "")).lower() for each in envs}
    if "bare" in flags or simple - {"", "0", "false", "no", "off"}:
        raise Invalid(
            "With `--bare` or CLAUDE_CODE_SIMPLE the CLI calls no hook, so nothing would be gated. "
            "Use `setting_sources=[]` to leave settings out."
        )
    if "advisor" in flags or any(each.get("advisorModel") for each in settings):
        refuse("advisor", "The model's provider runs the advisor. Turn it off.")
    has_hook = any(each.get("hooks", {}).get("PermissionRequest") for each in settings)
    if has_hook or options.permission_prompt_tool_name or "permission-prompt-tool" in flags:
        refuse(
            None,
            "A permission prompt tool, or a PermissionRequest hook of a settings file or a plugin, "
            "can change a call after its verdict. Use `can_use_tool` or `hooks` instead.",
        )


def for_questions(options: ClaudeAgentOptions) -> ClaudeAgentOptions:
    """Options with the agent's model, instructions and sign-in, but no tools or session."""
    settings = _given_settings(options) | {"disableAllHooks": True, "autoMemoryEnabled": False}
    return ClaudeAgentOptions(
        **{name: getattr(options, name) for name in _ASKING},
        tools=[],
        strict_mcp_config=True,
        permission_mode="dontAsk",
        max_turns=1,
        verbatim_prompts=True,
        settings=json.dumps(settings),
        extra_args={"no-session-persistence": None, "disable-slash-commands": None},
    )


_ASKING = (
    *("system_prompt", "model", "fallback_model", "betas", "thinking", "effort", "client_app"),
    *("cwd", "cli_path", "env", "user", "setting_sources"),
)


def for_gating(options: ClaudeAgentOptions) -> ClaudeAgentOptions:
    """Options that make the CLI report all that the gate needs.

    None changes a request to the model.
    """
    return replace(
        options,
        include_partial_messages=True,
        include_hook_events=True,
        wait_for_background_agents=True,
        session_store_flush="eager",
        fork_session=False,
    )


def config_folder(options: ClaudeAgentOptions) -> Path:
    env = os.environ | options.env
    return Path(env.get("CLAUDE_CONFIG_DIR") or Path(env.get("HOME") or Path.home()) / ".claude")


def _settings(options: ClaudeAgentOptions) -> list[dict[str, Any]]:
    here = Path(options.cwd or ".")
    files = {
        "user": config_folder(options) / "settings.json",
        "project": here / ".claude/settings.json",
        "local": here / ".claude/settings.local.json",
    }
    sources = files if options.setting_sources is None else options.setting_sources
    paths = [files[each] for each in sources]
    paths += [here / each["path"] / "hooks/hooks.json" for each in options.plugins]
    return [_given_settings(options), *map(_read, paths)]


def _given_settings(options: ClaudeAgentOptions) -> dict[str, Any]:
    given = options.extra_args.get("settings") or options.settings or "{}"
    return _read(given if given.lstrip().startswith("{") else Path(options.cwd or ".") / given)


def _read(source: str | Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):  # The CLI cannot use it either.
        found = json.loads(source if isinstance(source, str) else source.read_bytes())
        return found if isinstance(found, dict) else {}
    return {}
