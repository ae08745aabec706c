"""What one run brings: instructions, a context for its tools, and images."""

import asyncio
import base64
import json
import sqlite3
from contextlib import closing

import pytest

from signoff import Conflict, Invalid, Signoff
from signoff.testing import ScriptedModel

from support import eventually
from support.completions import completion
from support.gate import raised
from support.pictures import png
from support.server import serving
from support.streams import text_of
from support.teller import resume, teller, work

DATA = base64.b64encode(png()).decode()
DATA_URL = f"data:image/png;base64,{DATA}"


@pytest.fixture
def local(sqlite_url):
    with Signoff(sqlite_url) as so:
        yield so


@pytest.mark.parametrize("by", ["resume", "worker"])
def test_what_a_run_began_with_reaches_another_process(url, spawn, by):
    about = {"requested_by": "u-19", "context": {"account": "acc-7", "language": "Dutch"}}
    with Signoff(url) as so:
        teller(so).start("Go", id="t", instructions="Be brief.", images=[png()], **about)
        so.reviews.approve(so.reviews.list()[0].id, by="ana")
        spawn(resume if by == "resume" else work, url)
        answer = eventually(lambda: so.runs.get("t").output)

    seen, [system, prompt, *_], _ = json.loads(answer)
    assert seen == "U-19 has ACC-7"
    assert ("u-19" in answer, "acc-7" in answer) == (False, False)
    assert system["content"].startswith("Speak Dutch.\n\nBe brief.")
    assert prompt["content"][1]["image_url"] == {"url": DATA_URL}


def test_it_all_passes_through_a_server_with_the_largest_image(sqlite_url):
    largest, sent = png().ljust(5_000_000, b"\0"), []
    about = {"context": {"account": "acc-7"}, "instructions": "Be brief.", "images": [largest]}

    with (
        serving(sqlite_url) as served,
        Signoff(served.url, token=served.token(agent="a")) as so,
    ):

        @so.tool(review=True)
        def account() -> str:
            return so.current_run().context["account"]

        def model(messages, tools):
            sent.append(messages)
            return ScriptedModel(("account", {}), "[7]")(messages, tools)

        agent = so.agent("a", model=model, tools=[account], output_type=set[int])
        first = list(agent.stream("Go", id="t", **about))
        served.so.reviews.approve(first[-2].review_id, by="ana")
        second = list(agent.stream(id="t"))

    system, prompt, _, result = sent[-1]
    assert (text_of(second), second[-1].result.output) == ("[7]", {7})
    assert (system["content"][:9], result["content"]) == ("Be brief.", "acc-7")
    assert base64.b64decode(prompt["content"][1]["image_url"]["url"].partition(",")[2]) == largest


def test_a_sub_agents_tools_have_the_context_too(local):
    def whose() -> str:
        return f"{local.current_run().requested_by} {local.current_run().context}"

    model = ScriptedModel(("whose", {}), "Done.")
    child = local.agent("child", model=model, tools=[whose])
    lead = local.agent("lead", model=ScriptedModel(("child", {"task": "Go"}), "Ok"), tools=[child])

    lead.start("Go", requested_by="u-19", context={"a": 1})

    assert model.requests[-1][-1]["content"] == "u-19 {'a': 1}"


def test_instructions_hold_for_their_own_turn_and_for_questions_about_it(local):
    model = ScriptedModel("One.", "Two.", "Because.")
    agent = local.agent("a", model=model, verify="result == 'Two.'")
    agent.start("Go", conversation="c", instructions="In Dutch.")
    agent.start("More", conversation="c", instructions="In Welsh.")

    local.reviews.ask_agent(local.reviews.list()[0].id, "Why?", by="ana")

    assert [each[0]["content"][:9] for each in model.requests] == ["In Dutch.", *["In Welsh."] * 2]
    assert "Dutch" not in json.dumps(model.requests[1:])


def test_instructions_can_come_from_an_async_function(local):
    async def instructions(run):
        return f"Serve {run.requested_by}."

    model = ScriptedModel("Done.")
    agent = local.agent("a", model=model, instructions=instructions)

    async def main():
        raised(Invalid, agent.start, "Go", match="astart")
        await agent.astart("Go", requested_by="u-19")

    asyncio.run(main())

    assert model.requests[0][0]["content"].startswith("Serve u-19.")


def test_mistaken_options_are_named(local):
    model = ScriptedModel()

    raised(Invalid, local.agent, "a", model=model, instructions=lambda: "", match="one argument")
    raised(Invalid, local.agent("a", model=model).start, "Go", image=png(), match="'image'.*images")


def test_an_id_cannot_be_used_again_with_other_instructions_or_images(local):
    agent = local.agent("a", model=ScriptedModel("Done."))
    given = {"id": "t", "instructions": "Be brief.", "images": [png()]}

    assert agent.start("Go", **given).output == agent.start("Go", **given).output == "Done."
    raised(Conflict, agent.start, "Go", **given | {"instructions": "Be long."})
    raised(Conflict, agent.start, "Go", **given | {"images": [png(5)]})


def test_images_reach_the_provider_in_later_turns_too(local, provider, tmp_path):
    (path := tmp_path / "photo.jpg").write_bytes(png())
    address = "https://shop.invalid/a.png"
    provider.script = [completion("Broken."), completion("Yes.")]
    agent = local.agent("a", model="openai:small")

    agent.start("Look", conversation="c", images=[png(), path, DATA_URL, address])
    agent.start("Sure?", conversation="c")

    parts = [{"type": "image_url", "image_url": {"url": u}} for u in [*[DATA_URL] * 3, address]]
    prompt = {"role": "user", "content": [{"type": "text", "text": "Look"}, *parts]}
    assert [each["messages"][1] for each in provider.asked] == [prompt, prompt]


def test_an_image_is_stored_once_left_out_of_a_summary_and_erased(local, sqlite_url):
    def copies():
        with closing(sqlite3.connect(sqlite_url.removeprefix("sqlite:///"))) as store:
            return "".join(store.iterdump()).count(DATA)

    sent = []
    agent = local.agent("a", model=lambda said, _: sent.append(said) or {"content": "Ok"}, window=4)
    agent.start("Look", id="t", conversation="c", images=[png()])
    for prompt in ("Two", "Three"):
        agent.start(prompt, conversation="c")

    assert (copies(), DATA in json.dumps(sent[-1])) == (1, False)
    assert "(Attached images: 1) Look" in sent[-1][1]["content"]
    local.runs.erase("t", by="ana")
    assert copies() == 0


def test_an_image_sent_while_a_question_waits_reaches_the_model(local):
    model = ScriptedModel(("ask_person", {"question": "A photo?"}), "I see it.")
    agent, about = local.agent("a", model=model), {"conversation": "c", "requested_by": "u-19"}
    agent.start("It broke", **about)

    assert agent.start("Here", images=[png()], **about).output == "I see it."
    assert DATA in json.dumps(model.requests[-1])
    assert local.reviews.list(conversation="c") == []


def test_images_that_cannot_be_used_are_refused_before_a_run_begins(local, tmp_path):
    (path := tmp_path / "photo.png").write_bytes(png())
    large = png().ljust(2_500_001, b"\0")
    agent = local.agent("a", model=ScriptedModel())

    for images, why in [
        (png(), "must be a list"),
        ([png()] * 21, "20 images"),
        ([large, large], "Image 2 is too large"),
        ([f"data:image/png;base64,{'A' * 7_000_000}"], "too large"),
        ([b"<svg xmlns='http://www.w3.org/2000/svg'/>"], "not a PNG"),
        (["data:image/png;base64,not base64"], "broken"),
        ([str(path)], "pathlib.Path"),
        ([path.as_uri()], "pathlib.Path"),
        ([tmp_path / "gone.png"], "cannot be read"),
        ([None], "NoneType"),
    ]:
        raised(Invalid, agent.start, "Look", images=images, match=why)
    assert local.runs.list() == []
