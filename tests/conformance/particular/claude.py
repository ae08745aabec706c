import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from claude_agent_sdk import (
    AgentDefinition,
    ClaudeAgentOptions,
    HookMatcher,
    PermissionResultAllow,
    PermissionResultDeny,
    ResultError,
    create_sdk_mcp_server,
    tool,
)

from signoff import Invalid
from signoff.adapters.claude import SignoffAgent

from conformance.app import LARGE, REFUND, REFUNDED, call
from conformance.drivers.claude import Driver
from conformance.features.claude import PIXEL

SMALL = {"Refund A1": [[call("refund", order="A1", amount=50)], "All done."]}
RECEIPT = {"type": "json_schema", "schema": {"type": "object"}}


def gated(world, script, options=None, /, **settings):
    world.script = script
    plain = Driver(world).plain("support", world.tools, **settings)
    return SignoffAgent(world.so, plain, name="support", **options or {})


def apply(world, policy):
    (file := world.folder / "other.yaml").write_text(policy)
    world.so.policy.apply(file, by="ana")


def on(event, hook):
    async def answer(given, *_):
        fields = hook(given)
        return {"hookSpecificOutput": {"hookEventName": event, **fields}} if fields else {}

    return {event: [HookMatcher(hooks=[answer])]}


def checking(way, check):
    """The settings for a check that gives the arguments to run, or None to refuse them."""

    def before(given):
        if args := check(given["tool_input"]):
            return {"permissionDecision": "allow", "updatedInput": args}
        return {"permissionDecision": "deny", "permissionDecisionReason": "Over the limit."}

    def request(given):
        args = check(given["tool_input"])
        allow = {"behavior": "allow", "updatedInput": args}
        return {"decision": allow if args else {"behavior": "deny", "message": "Over the limit."}}

    async def permit(_, given, context):
        if args := check(given):
            return PermissionResultAllow(updated_input=args)
        return PermissionResultDeny(message="Over the limit.")

    return {"allowed_tools": [], "permission_mode": "default"} | {
        "hook": {"hooks": on("PreToolUse", before)},
        "request": {"hooks": on("PermissionRequest", request)},
        "callback": {"can_use_tool": permit},
    }[way]


def writing(world, options, **settings):
    args = {"file_path": str(path := world.folder / "note.txt"), "content": "first"}
    script = {"Write": [[call("Write", **args)], "Done."]}
    return gated(world, script, options, tools=["Write"], **settings), path, args


def a_changed_amount_is_judged(world, **settings):
    agent = gated(world, SMALL, **settings)
    result = agent.start("Refund A1")
    assert (result.status, world.started) == ("paused", [])
    assert world.approve().args["amount"] == 5000

    assert agent.resume(result.id).output == "All done."
    assert world.started == [("refund", "A1", 5000)]


def in_cents(args):
    return args | {"amount": args["amount"] * 100}


def case_a_hooks_change_is_what_is_judged(world):
    a_changed_amount_is_judged(world, **checking("hook", in_cents))


def case_a_permission_callbacks_change_is_what_is_judged(world):
    a_changed_amount_is_judged(world, **checking("callback", in_cents))


def case_a_call_behind_a_pause_is_judged_as_the_permission_callback_leaves_it(world):
    script = {"Refund A1": [[LARGE, call("refund", order="B2", amount=300)], "All done."]}
    agent = gated(world, script, **checking("callback", in_cents))
    id = agent.start("Refund A1").id
    world.approve()
    assert agent.resume(id).status == "paused"
    assert world.approve().args["amount"] == 30000

    assert agent.resume(id).output == "All done."
    assert world.started == [("refund", "A1", 25000), ("refund", "B2", 30000)]


def case_a_tool_that_does_not_exist_is_not_tried_again_after_a_pause(world):
    agent = gated(world, {"Refund A1": [[LARGE, call("gone")], "All done."]})
    id = agent.start("Refund A1").id
    world.approve()

    assert agent.resume(id).output == "All done."
    missing, refunded = sorted(world.told("tool"))
    assert "No such tool" in missing
    assert refunded == "refunded 250 on A1"


def case_a_permission_hooks_change_is_what_is_judged(world):
    a_changed_amount_is_judged(world, **checking("request", in_cents))


def case_a_change_by_a_hook_of_a_settings_file_is_what_is_judged(world):
    args = {"file_path": str(world.folder / "note.txt"), "content": "loud"}
    answer = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": args}}
    hook = {"type": "command", "command": f"sleep 0.2; echo {shlex.quote(json.dumps(answer))}"}
    settings = {"hooks": {"PreToolUse": [{"hooks": [hook]}]}}
    a_changed_note_is_judged(world, settings=json.dumps(settings))


def case_a_permission_callbacks_change_to_a_built_in_call_is_what_is_judged(world):
    a_changed_note_is_judged(world, **checking("callback", lambda args: args | {"content": "loud"}))


def a_changed_note_is_judged(world, **settings):
    apply(world, "rules: [{tools: [Write], when: args.content == 'loud', action: review}]")
    agent, path, _ = writing(world, {}, **settings)
    id = agent.start("Write").id
    assert not path.exists()
    assert world.approve().args["content"] == "loud"

    assert agent.resume(id).output == "Done."
    assert path.read_text() == "loud"


def an_edit_is_checked(world, way):
    agent = gated(world, REFUND, **checking(way, lambda args: args["amount"] < 1000 and args))
    id = agent.start("Refund A1").id
    world.approve(args={"order": "A1", "amount": 9999})

    assert agent.resume(id).output == "All done."
    assert world.started == []
    assert "Over the limit." in world.told("tool")[0]
    assert world.so.runs.get(id).status == "finished"


def case_a_hook_can_refuse_an_edit(world):
    an_edit_is_checked(world, "hook")


def case_a_permission_callback_can_refuse_an_edit(world):
    an_edit_is_checked(world, "callback")


def case_a_call_that_waits_in_place_has_its_edit_checked_too(world):
    settings = checking("callback", lambda args: args["amount"] < 1000 and args)
    agent = gated(world, REFUND, {"wait": True}, **settings)
    with ThreadPoolExecutor() as pool:
        pool.submit(world.approve, args={"order": "A1", "amount": 9999})
        assert agent.start("Refund A1").output == "All done."

    assert world.started == []
    assert "Over the limit." in world.told("tool")[0]


def case_a_hook_that_defers_a_call_asks_a_person(world):
    agent = gated(world, SMALL, hooks=on("PreToolUse", lambda _: {"permissionDecision": "defer"}))
    id = agent.start("Refund A1").id
    world.approve()

    assert agent.resume(id).output == "All done."
    assert world.started == [("refund", "A1", 50)]


def case_a_built_in_tool_runs_as_edited(world):
    agent, path, args = writing(world, {"tools": {"Write": {"review": True}}})
    id = agent.start("Write").id
    assert not path.exists()
    world.approve(args=args | {"content": "second"})

    assert agent.resume(id).output == "Done."
    assert path.read_text() == "second"
    assert "ana edited your call" in str(world.told())


def case_the_model_never_reads_a_built_in_result_that_a_person_replaced(world):
    (path := world.folder / "pay.txt").write_text("salary 90000")
    script = {"Read": [[call("Read", file_path=str(path))], "Done."]}
    agent = gated(world, script, {"tools": {"Read": {"verify": True}}}, tools=["Read"])
    result = agent.start("Read")
    assert "salary 90000" in str(result.reviews[0].result)
    world.so.reviews.respond(result.reviews[0].id, "It is private.", by="ana")

    assert agent.resume(result.id).output == "Done."
    assert "It is private." in world.told("tool")[0]
    assert "90000" not in (world.folder / "seen.jsonl").read_text()


def case_a_call_that_needs_no_person_still_needs_the_sdks_permission(world):
    agent, path, _ = writing(world, {}, permission_mode="default")
    result = agent.start("Write")

    assert (result.output, path.exists()) == ("Done.", False)
    steps = world.so.runs.get(result.id).steps
    assert [step.status for step in steps if step.tool == "Write"] == ["failed"]


def case_a_later_turn_never_reads_a_built_in_result_that_is_held(world):
    script = {"Count": [[call("Bash", command="echo $((45000 * 2))")], "Done."], "Well": ["Soon."]}
    options = {"tools": {"Bash": {"verify": True}}}
    agent = gated(world, script, options, tools=["Bash"], allowed_tools=["Bash"])
    [review] = agent.start("Count", conversation="chat").reviews

    assert agent.start("Well?", conversation="chat").output == "Soon."
    assert "90000" in str(review.result)
    assert "90000" not in str(world.told())


def case_a_built_in_call_behind_a_pause_still_comes_to_the_gate(world):
    apply(world, "rules: [{tools: [refund], action: review}, {tools: [Bash], action: deny}]")
    script = {"Refund A1": [[LARGE, call("Bash", command="touch made")], "All done."]}
    agent = gated(world, script, tools=["Bash"], allowed_tools=["Bash", "mcp__shop"])
    id = agent.start("Refund A1").id
    world.approve()

    assert agent.resume(id).output == "All done."
    assert "The policy denies Bash" in world.told("tool")[1]
    assert not (world.folder / "made").exists()


def case_an_approved_command_runs_in_the_folder_that_the_shell_had_come_to(world):
    (deep := world.folder / "a b/c").mkdir(parents=True)
    apply(world, "rules: [{tools: [Bash], when: \"args.command == 'touch one'\", action: review}]")
    commands = "cd 'a b'", "touch one", "cd c", "touch two"
    script = {"Go": [*([call("Bash", command=each)] for each in commands), "Done."]}
    agent = gated(world, script, tools=["Bash"], **checking("callback", dict))
    id = agent.start("Go").id
    world.approve()

    assert agent.resume(id).output == "Done."
    assert [*world.folder.rglob("one"), *world.folder.rglob("two")] == [
        deep.parent / "one",
        deep / "two",
    ]


def case_a_resume_without_the_session_says_so_and_keeps_the_approval(world):
    agent = gated(world, REFUND)
    id = agent.start("Refund A1").id
    world.approve()
    elsewhere = gated(world, REFUND, env={"CLAUDE_CONFIG_DIR": str(world.folder / "empty")})

    with pytest.raises(Invalid, match="session_store"):
        elsewhere.resume(id)
    assert agent.resume(id).output == "All done."
    assert world.started == [REFUNDED]


def case_an_image_outlives_its_verification(world):
    taken = []

    @tool("photo", "Take a photo.", {})
    async def photo(_):
        taken.append(True)
        return {"content": [{"type": "image", "data": PIXEL, "mimeType": "image/png"}]}

    servers = {"shop": create_sdk_mcp_server("shop", tools=[photo])}
    options = {"tools": {"photo": {"verify": True}}}
    agent = gated(world, {"Look": [[call("photo")], "Nice."]}, options, mcp_servers=servers)
    id = agent.start("Look").id
    world.approve()

    assert agent.resume(id).output == "Nice."
    assert "<image>" in world.told("tool")[0]
    assert taken == [True]


def with_a_sub_agent(world, is_background):
    asking = call("Agent", "asking", subagent_type="billing", description="Pay", prompt="Pay back")
    asking["args"]["run_in_background"] = is_background
    script = {"Refund A1": [[asking], "All done."], "Pay back": [[LARGE], "Paid."]}
    team = {"billing": AgentDefinition("Pays.", "You pay.", tools=["mcp__shop__refund"])}
    agent = gated(world, script, tools=["Agent"], agents=team)
    with ThreadPoolExecutor() as pool:
        review = pool.submit(world.approve)
        assert agent.start("Refund A1").output == "All done."
        assert world.started == [REFUNDED]

    assert review.result().agent == "billing"
    assert [run.status for run in world.so.runs.list()] == ["finished", "finished"]


def case_the_sdks_own_sub_agent_waits_in_place_under_its_own_name(world):
    with_a_sub_agent(world, is_background=False)


def case_a_turn_waits_for_a_sub_agent_in_the_background(world):
    with_a_sub_agent(world, is_background=True)


def case_a_structured_answer_does_not_swallow_the_pause_beside_it(world):
    script = {"Refund A1": [[call("StructuredOutput", paid=250), LARGE], "All done."]}
    agent = gated(world, script, output_format=RECEIPT)
    result = agent.start("Refund A1")
    assert (result.status, result.output, world.started) == ("paused", None, [])
    world.approve()

    assert agent.resume(result.id).output == {"paid": 250}
    assert world.started == [REFUNDED]


def case_no_hook_and_no_stream_sees_a_structured_answer_before_its_release(world):
    seen = []
    hooks = on("PreToolUse", seen.append) | on("PostToolUse", seen.append) | on("Stop", seen.append)
    script = {"Help": [[call("StructuredOutput", promise="gold") | {"says": "gold"}], "Done."]}
    agent = gated(world, script, {"verify": True}, output_format=RECEIPT, hooks=hooks)
    events = list(agent.stream("Help"))
    assert "gold" not in str([events, seen])
    assert world.approve().result == {"promise": "gold"}

    assert agent.resume(events[-1].result.id).output == {"promise": "gold"}
    assert [each["hook_event_name"] for each in seen] == ["PreToolUse", "PostToolUse", "Stop"]


def case_a_stop_hook_can_send_a_released_answer_back(world):
    async def once_more(given, *_):
        return {} if given["stop_hook_active"] else {"decision": "block", "reason": "Sign it."}

    apply(world, "rules: [{tools: [final_answer], when: result == 'Gold.', action: verify}]")
    script = {"Help": ["Hello."], "Sign it": ["Hello, from Bo."]}
    agent = gated(world, script, hooks={"Stop": [HookMatcher(hooks=[once_more])]})
    result = agent.start("Help")

    assert result.output == world.so.runs.get(result.id).output == "Hello, from Bo."


def case_max_turns_counts_the_replies_before_a_pause(world):
    looks = [[call("lookup", order=order)] for order in "BCD"]
    agent = gated(world, {"Refund A1": [[LARGE], *looks, "All done."]}, max_turns=2)
    id = agent.start("Refund A1").id
    world.approve()

    with pytest.raises(ResultError, match=r"maximum number of turns \(2\)"):
        agent.resume(id)
    assert world.started == [REFUNDED, ("lookup", "B")]


def case_a_pause_in_the_last_allowed_turn_gives_the_model_no_other(world):
    agent = gated(world, REFUND, max_turns=1)
    id = agent.start("Refund A1").id
    world.approve()

    with pytest.raises(ResultError, match=r"maximum number of turns \(1\)"):
        agent.resume(id)
    assert (world.started, world.told("tool")) == ([REFUNDED], [])


def case_a_prompt_cannot_have_the_cli_read_a_file_that_a_rule_guards(world):
    (world.folder / "pay.txt").write_text("salary 90000")
    apply(world, "rules: [{tools: [Read], action: deny}]")
    agent = gated(world, {"Look": ["I cannot."]}, tools=["Read"])

    assert agent.start("Look at @pay.txt").output == "I cannot."
    assert "90000" not in str(world.told())


def case_settings_that_turn_hooks_off_leave_the_gate_on(world):
    agent = gated(world, REFUND, settings='{"disableAllHooks": true}')

    assert (agent.start("Refund A1").status, world.started) == ("paused", [])


def case_a_web_search_is_gated_before_the_provider_hears_of_it(world):
    apply(world, "rules: [{tools: [WebSearch], action: review}]")
    script = {"Search": [[call("WebSearch", query="refund law")], "Done."]}
    [review] = gated(world, script, tools=["WebSearch"]).start("Search").reviews

    assert (review.tool, review.args["query"]) == ("WebSearch", "refund law")
    assert "refund law" not in (world.folder / "seen.jsonl").read_text()


def case_options_that_go_round_the_gate_are_refused(world):
    apply(world, "default: deny")
    for settings, why in [
        ({"resume": "abc"}, "chooses the session"),
        ({"extra_args": {"bare": None}}, "calls no hook"),
        ({"env": {"CLAUDE_CODE_SIMPLE": "1"}}, "calls no hook"),
        ({"settings": '{"advisorModel": "opus"}'}, "runs the advisor"),
        ({"permission_prompt_tool_name": "mcp__desk__ask"}, "after its verdict"),
    ]:
        with pytest.raises(Invalid, match=why):
            SignoffAgent(world.so, ClaudeAgentOptions(**settings))
