"""Replies that are not whole, and requests that providers refuse."""

import json

import openai
import pytest
from pydantic import SecretStr

from signoff import Invalid, Signoff, Unavailable
from signoff.testing import ScriptedModel

from support.completions import completion, refusal
from support.desk import words
from support.gate import raised

MODEL = "openai:small"
PURGE = ("purge", {"days": 365})
NO_ARGUMENTS = {
    "role": "assistant",
    "tool_calls": [{"id": "c", "function": {"name": "purge", "arguments": ""}}],
}


@pytest.fixture
def local(sqlite_url):
    with Signoff(sqlite_url) as so:
        yield so


class Janitor:
    def __init__(self, so, result="purged", review=False, model=MODEL, **options):
        self.ran = []

        @so.tool(review=review)
        def purge(days: int = 0) -> str:
            self.ran.append(days)
            return result

        self.agent = so.agent("janitor", model=model, tools=[purge], **options)

    def say(self, text, id=None):
        return self.agent.start(text, id=id, conversation="c")


def with_choice(reply, **fields):
    return {"choices": [completion(reply)["choices"][0] | fields]}


def picky(asked):
    """Refuses a word, and has the agent purge when it is told to."""
    if "BAD" in json.dumps(asked["messages"]):
        return refusal("content filter")
    return completion(PURGE if asked["messages"][-1]["content"] == "Purge" else "Fine.")


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (completion("I have purged and will now", "length"), "limit of tokens"),
        (completion(NO_ARGUMENTS, "length"), "limit of tokens"),
        (with_choice(NO_ARGUMENTS, finish_reason=None), "broke off"),
        (completion(PURGE, "MAX_TOKENS"), "limit of tokens"),
        (completion(PURGE, usage={"completion_tokens": 64}), "limit of tokens"),
        (with_choice(PURGE, native_finish_reason="max_tokens"), "limit of tokens"),
        (completion({"content": None}, "content_filter"), "content_filter"),
        (completion(NO_ARGUMENTS | {"refusal": "No."}), "refusal"),
        (completion("The", "insufficient_system_resource"), "insufficient_system_resource"),
        (completion({}, "function_call_filter: MALFORMED_FUNCTION_CALL"), "malformed"),
        (completion("Purging.", "tool_calls"), "held none"),
        (with_choice("The", error={"message": "Upstream hung up"}), "Upstream hung up"),
        ({"choices": []}, "no reply"),
        ({"error": {"message": "Overloaded"}}, "Overloaded"),
    ],
)
def test_a_reply_that_is_not_whole_is_never_acted_on(local, provider, reply, why):
    janitor = Janitor(local, model_options={"max_tokens": 64})
    provider.script = [reply, completion(PURGE), completion("Done.")]

    run = janitor.say("Purge what is older than 365 days")

    assert (run.status, run.output, janitor.ran, len(run.steps)) == ("failed", None, [], 1)
    assert why in run.error
    assert (janitor.agent.resume(run.id).output, janitor.ran) == ("Done.", [365])


@pytest.mark.parametrize("cut", ["{", '{"days": 3', '{"da'])
def test_a_reply_that_breaks_off_in_its_last_call_runs_none(local, provider, cut):
    janitor, reply = Janitor(local), completion([PURGE, PURGE])
    reply["choices"][0]["message"]["tool_calls"][1]["function"]["arguments"] = cut
    provider.script = [reply, completion("Sorry.")]

    assert (janitor.say("Purge").output, janitor.ran) == ("Sorry.", [])
    assert "broke off" in provider.asked[-1]["messages"][-2]["content"]


@pytest.mark.parametrize("reason", ["stop", "STOP", "end_turn", "eos_token", None, ""])
def test_a_whole_reply_passes_whatever_its_server_calls_that(local, provider, reason):
    provider.script = [with_choice(each, finish_reason=reason) for each in (PURGE, "Done.")]

    assert Janitor(local).say("Purge").output == "Done."


def test_a_model_that_declines_has_given_its_answer(local, provider):
    provider.script = [completion({"content": None, "refusal": "I can't help."})]

    assert Janitor(local).say("Purge").output == "I can't help."


@pytest.mark.parametrize("form", ["completion", "choice", "message"])
def test_a_function_can_say_how_its_reply_ended(local, form):
    def shaped(whole):
        [choice] = whole["choices"]
        message = choice["message"] | {"finish_reason": choice["finish_reason"]}
        return {"completion": whole, "choice": choice, "message": message}[form]

    script = [completion(PURGE, "length"), completion("Done.")]
    janitor = Janitor(local, model=lambda *_: shaped(script.pop(0)))

    assert (janitor.say("Purge", "t").status, janitor.ran) == ("failed", [])
    assert janitor.agent.resume("t").messages[-1] == {"role": "assistant", "content": "Done."}


@pytest.mark.parametrize(
    "summary",
    [
        completion("The user wan", "length"),
        completion({"refusal": "The user wan"}),
        refusal("The user wan"),
    ],
)
def test_a_summary_that_is_not_whole_does_not_replace_the_history(local, provider, summary):
    provider.answer = lambda asked: completion("Fine.") if "tools" in asked else summary
    janitor = Janitor(local, window=4)

    assert {janitor.say(f"Order A{n}").output for n in range(3)} == {"Fine."}

    told = words(provider.asked[-1]["messages"])
    assert ("Order A0" in told, "The user wan" in told) == (True, False)


def test_half_an_answer_or_half_an_opinion_is_not_shown(local, provider, tmp_path):
    provider.script = [completion(PURGE), *[completion("Approve, unless", "length")] * 2]
    Janitor(local, review=True).say("Purge")
    [review] = local.reviews.list()
    (rules := tmp_path / "rules.md").write_text("Purge nothing recent.")

    raised(Unavailable, local.reviews.ask_agent, review.id, "Why?", by="ana", match="cut off")
    assert local.reviews.advise(MODEL, policy=rules) == 0

    review = local.reviews.get(review.id)
    assert (review.exchanges[0].answer, review.advice.opinion, provider.script) == (None, None, [])


def test_summaries_and_questions_tell_of_calls_in_words(local, provider):
    script = [completion(each) for each in ([PURGE, PURGE], "Done.", ("purge", {"days": 1}))]
    provider.answer = lambda asked: script.pop(0) if "tools" in asked else completion("In short.")
    janitor = Janitor(local, review="args.days < 30", window=4)
    janitor.say("Purge twice")
    janitor.say("Again")
    [review] = local.reviews.list()

    assert local.reviews.ask_agent(review.id, "Why?", by="ana") == "In short."

    summary, question = (words(a["messages"]) for a in provider.asked if "tools" not in a)
    assert (summary.count('purge with {"days": 365}'), summary.count('"purged"')) == (2, 2)
    assert "In short." in question
    assert "pending a person's approval" in question


NAMES = ["退款", "退货", "crm.delete", "crm delete", "crm_delete", "3d", "x" * 99, "x" * 100]


def test_any_name_reaches_a_provider_and_only_the_real_one_is_stored(local, provider, tmp_path):
    ran = []

    def tool(name):
        def act(pin: SecretStr) -> None:
            ran.append(name)

        return local.tool(act, name=name)

    def call_them_all(asked):
        offered = [each["function"]["name"] for each in asked["tools"]]
        first = len(asked["messages"]) == 2
        return completion([(name, {"pin": "4711"}) for name in offered] if first else "Done.")

    provider.answer = call_them_all
    policy = tmp_path / "policy.yaml"
    policy.write_text("rules: [{name: r, tools: [退款], action: review}]", encoding="utf-8")
    local.policy.apply(policy, by="ana")
    agent = local.agent("a", model=MODEL, tools=[*map(tool, NAMES)], ask=False)
    agent.start("Go", id="t")
    [review] = local.reviews.list()
    local.reviews.approve(review.id, by="ana")

    run = agent.resume("t")

    assert (review.tool, run.output, sorted(ran)) == ("退款", "Done.", sorted(NAMES))
    assert [call["function"]["name"] for call in run.messages[1]["tool_calls"]] == NAMES
    assert run.steps[1].secrets == ["pin"]
    offered = [each["function"] for each in provider.asked[0]["tools"]]
    assert ("退款" in offered[0]["description"], offered[4]["name"]) == (True, "crm_delete")


def test_a_stored_call_resumes_and_a_made_up_name_is_not_sent_back(local, provider):
    refund = local.tool(lambda: "refunded", name="退款", review=True)
    script = ScriptedModel([("退款", {}), ("multi_tool_use.parallel", {})])
    local.agent("a", model=script, tools=[refund]).start("Go", id="t")
    local.reviews.approve(local.reviews.list()[0].id, by="ana")
    provider.script = [completion("Done.")]

    assert local.agent("a", model=MODEL, tools=[refund]).resume("t").output == "Done."

    [asked] = provider.asked
    call = asked["messages"][2]["tool_calls"][0]
    assert call["function"]["name"] == asked["tools"][0]["function"]["name"]
    twin = local.tool(lambda: None, name=call["function"]["name"])
    raised(Invalid, local.agent, "b", model=MODEL, tools=[refund, twin], match="two tools")


def test_a_conversation_goes_on_without_a_refused_message(so, provider):
    provider.answer, janitor = picky, Janitor(so)
    janitor.say("My order is A1")
    raised(openai.BadRequestError, janitor.say, "BAD", "t-2")

    assert janitor.say("Hello").output == janitor.say("Still there?").output == "Fine."

    said = [each["content"] for each in provider.asked[-1]["messages"][1:]]
    assert said[:2] + said[3:] == ["My order is A1", "Fine.", "Hello", "Fine.", "Still there?"]
    assert "refused" in said[2]
    assert so.runs.get("t-2").messages == [{"role": "user", "content": "BAD"}]
    provider.asked.clear()
    ended = janitor.agent.resume("t-2")
    assert (ended.status, "content filter" in ended.error) == ("cancelled", True)
    assert provider.asked == []
    assert len(so.runs.erase(conversation="c", by="ana")) == 4


def test_a_call_whose_result_is_refused_is_still_known_to_have_run(over_http, provider):
    provider.answer, janitor = picky, Janitor(over_http("janitor"), result="BAD")
    raised(openai.BadRequestError, janitor.say, "Purge")

    assert (janitor.say("Hello").output, janitor.ran) == ("Fine.", [365])
    assert "purge ran." in words(provider.asked[-1]["messages"])


@pytest.mark.parametrize(("answer", "kept"), [("Long. " * 999, True), ("BAD", False)])
def test_earlier_turns_that_the_provider_refuses_are_summarised(local, provider, answer, kept):
    provider.script, janitor = [completion(answer)], Janitor(local)
    janitor.say("My order is A1")
    provider.answer = lambda a: refusal("long") if len(words(a["messages"])) > 2000 else picky(a)

    assert janitor.say("Hello").output == "Fine."

    provider.asked.clear()
    assert janitor.say("Still there?").output == "Fine."
    [told] = [words(each["messages"]) for each in provider.asked]
    assert ("Hello" in told, "My order is A1" in told) == (True, kept)


@pytest.mark.parametrize("nothing", [None, "", " \n"])
def test_an_empty_answer_is_not_sent_back_empty(local, provider, nothing):
    provider.script = [completion(each) for each in (PURGE, {"content": nothing}, "Fine.")]
    janitor = Janitor(local)
    janitor.say("Purge, and say nothing")

    assert janitor.say("Hello").output == "Fine."
    assert (len(provider.asked), provider.asked[-1]["messages"][3]["content"]) == (3, "purged")


def test_a_summary_that_the_provider_refuses_is_replaced_too(local, provider):
    provider.answer = lambda asked: picky(asked) if "tools" in asked else completion("BAD")
    janitor = Janitor(local, window=4)

    assert {janitor.say(f"Order A{n}").output for n in range(6)} == {"Fine."}


def test_a_filter_that_stops_every_reply_does_not_end_a_conversation(local, provider):
    provider.script, janitor = [completion("BAD")], Janitor(local)
    janitor.say("Hi")
    filtered = completion({"content": None}, "content_filter")
    provider.answer = lambda a: filtered if "BAD" in words(a["messages"]) else completion("Fine.")

    assert [janitor.say("Hello").status for _ in range(3)] == ["failed", "finished", "finished"]


def test_a_turn_that_was_cut_off_keeps_its_message_for_the_next(local, provider):
    provider.script = [completion("Well", "length"), completion("Fine.")]
    janitor = Janitor(local)
    janitor.say("Tell me everything")

    assert janitor.say("In short").output == "Fine."
    assert words(provider.asked[-1]["messages"][1:]) == "Tell me everything\nIn short"


def test_after_any_other_error_the_conversation_goes_on(local):
    def model(messages, tools):
        if "BAD" in words(messages):
            raise RuntimeError("blocked")
        return {"content": "Fine."}

    janitor = Janitor(local, model=model)
    raised(RuntimeError, janitor.say, "BAD", "t-1")

    assert janitor.say("Hello").output == "Fine."
    assert local.runs.get("t-1").status == "failed"  # It can still be resumed.
