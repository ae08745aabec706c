"""Advice helps, decides nothing, and holds nothing up."""

import json
import subprocess
import sys
import threading
import time

import pytest
from pydantic import SecretStr

from signoff import Invalid, Signoff
from signoff._advice import risk, risk_scores
from signoff._client.risk import refresh as refresh_risk_model
from signoff._server.inbox import advice

from support import eventually
from support.cli import signoff
from support.gate import pause, raised
from support.history import History
from support.server import serving


def teach(history):
    """People approve small refunds, and reject large ones."""
    for place in range(12):
        history.decided(20 + place)
        history.decided(20_000 + place, "reject", comment="Far too much.")


def test_similar_calls_are_those_of_a_like_amount(so, history):
    teach(history)
    history.decided(30, 25, comment="Without shipping.")

    small, large = (so.reviews.get(history.ask(n).id).advice.similar for n in (25, 25_000))

    assert small.text == "92% of 13 similar calls were approved."
    assert (small.cases[-1].changed, small.cases[-1].comment) == (
        {"amount": 25},
        "Without shipping.",
    )
    assert (large.count, large.rejected, large.cases[0].comment) == (12, 12, "Far too much.")
    assert so.reviews.get(history.ask(700).id).advice.similar.text.startswith("Too few")


def test_similar_calls_are_those_of_like_words_in_any_script(lite):
    history = History(lite, review=True)
    for place in range(5):
        history.decided(50, note=f"包裹在运输途中损坏了 {place}")
        history.decided(50, "reject", note=f"the customer has changed their mind {place}")

    similar = lite.reviews.get(history.ask(50, "包裹在运输中损坏").id).advice.similar

    assert (similar.count, similar.approved) == (5, 5)


def test_a_reviewer_is_shown_no_case_of_another_group_and_no_secret(sqlite_url):
    with serving(sqlite_url) as server:
        so = server.so

        def ask(id, group):
            @so.tool(review=True, reviewers=group)
            def pay(amount: int, pin: SecretStr) -> None: ...

            with so.run(id):
                pay(5, SecretStr("hunter2"))

        server.user("ana", groups=["a"]), server.user("bo", groups=["b"])
        so.reviews.reject(pause(ask, "1", "a").id, by="ana", comment="Ours alone.")
        so.reviews.reject(pause(ask, "2", "b").id, by="bo", comment="Seen before.")
        id = pause(ask, "3", "b").id

        page = server.browser("bo").get(f"/reviews/{id}").text
        assert [text in page for text in ("Seen before", "Ours alone", "hunter2")] == [1, 0, 0]
        assert server.remote("bo").reviews.get(id).advice.similar.count == 1
        assert so.reviews.get(id).advice.similar.count == 2


def test_risk_is_learned_from_decisions_and_needs_no_worker(so, url, history):
    waiting = history.ask(30_000)
    assert waiting.advice.risk is None
    assert "too little to learn" in signoff("policy", "learn", url=url).refusal
    teach(history)

    assert "24 decisions, of which 12" in signoff("policy", "learn", url=url).out

    low, high = history.ask(22).advice, history.ask(22_000).advice
    assert low.risk < 0.3 < 0.7 < high.risk
    assert (high.factors[0].argument, low.factors) == ("amount", [])
    assert so.reviews.get(waiting.id).advice.risk > 0.5
    assert so.audit.verify().problems == []


def test_scoring_imports_no_learning_library_and_the_model_holds_no_content(lite, sqlite_url):
    history = History(lite, review=True)
    for place in range(10):
        history.decided(5, note="quixley"), history.decided(place, "reject", note="other")
    assert "quixley" not in lite.policy.learn(by="ana").model_dump_json()
    program = f"""
import sys, signoff
so = signoff.Signoff({sqlite_url!r})
call = so.calls.request("refund", {{"note": "other"}}, run="r", options={{"review": True}})
assert call.review.advice.risk > 0.5 and "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_an_example_for_the_risk_model_holds_only_what_was_known_before_its_call(lite):
    history = History(lite, review=True)
    calls = [
        lite.calls.request(history.refund, {"order_id": "A1", "amount": n}, run="r") for n in (1, 2)
    ]
    lite.reviews.reject(calls[0].review.id, by="ana")
    lite.reviews.reject(calls[1].review.id, by="ana")
    later = lite.calls.request(history.refund, {"order_id": "A1", "amount": 3}, run="r")
    lite.reviews.reject(later.review.id, by="ana")

    lessons = lite._backend.peek(risk_scores.examples, None).lessons

    assert ["corrected" in each.signs for each in lessons] == [True, False, False]


def test_a_condition_reads_the_risk_and_asks_while_there_is_none(lite, apply, sqlite_url, tmp_path):
    apply(lite, "rules: [{name: risky, when: risk > 0.5, action: review}]")
    history = History(lite)
    teach(history)
    lite.policy.learn(by="ana")

    assert history.ask(21) is None
    assert "risk" in history.ask(21_000).reason
    played = signoff("policy", "simulate", tmp_path / "policy.yaml", "--json", url=sqlite_url).json
    assert (played["calls"]["review"], played["calls"]["allow"]) == (13, 13)


def test_a_worker_refreshes_a_model_once_there_is_more_to_learn(lite):
    history, model = History(lite, review=True), lambda: lite._backend.peek(risk_scores.model)
    teach(history)
    refresh_risk_model(lite._backend)
    assert model() is None
    first = lite.policy.learn(by="ana")
    refresh_risk_model(lite._backend)
    assert model() == first
    teach(history)

    refresh_risk_model(lite._backend)

    assert model().decisions == 48


def test_a_broken_model_holds_no_review_up(lite):
    history = History(lite, review=True)
    teach(history)
    lite.policy.learn(by="ana")
    risk_scores._latest.clear()
    lite._backend.write(
        lambda tx: tx.connection.exec_driver_sql("UPDATE signoff_risk_models SET model = '{'")
    )

    assert history.ask(5).advice.risk is None


def test_an_admin_learns_with_a_token_and_the_queue_sorts_by_risk(url):
    with serving(url) as server:
        history = History(server.so, review=True)
        teach(history)
        ids = [history.ask(amount).id for amount in (20, 20_000, 900)]

        assert server.remote(server.user("root", "admin")).policy.learn(by="root").wrong == 12

        browser = server.browser("root")
        page = browser.get("/?order=risk").text
        assert sorted(ids, key=page.index) == [ids[1], ids[2], ids[0]]
        assert ids[1] not in browser.get(f"/?order=risk&after={ids[2]}").text
        assert "is large." in browser.get(f"/reviews/{ids[1]}").text


def test_the_inbox_has_words_for_every_factor():
    assert advice._FACTORS == risk._EXPLANATIONS


def saying(words, seen=None):
    def reader(messages, tools):
        (seen if seen is not None else []).append(messages)
        return {"role": "assistant", "content": words}

    return reader


@pytest.fixture
def handbook(tmp_path):
    (tmp_path / "handbook.md").write_text("Refund no more than 100.")
    return tmp_path / "handbook.md"


def test_a_model_advises_and_its_agreement_is_counted(so, history, handbook):
    history.decided(240, "reject", comment="Over the limit.")
    first, second, seen = history.ask(250), history.ask(260), []
    model = saying("**Reject**: it is over 100.", seen)

    assert [so.reviews.advise(model, policy=handbook) for _ in range(2)] == [2, 0]

    review = so.reviews.get(first.id)
    assert (review.status, review.advice.opinion.reason) == ("pending", "it is over 100.")
    assert "no more than 100" in seen[0][0]["content"]
    assert json.loads(seen[0][1]["content"])["cases"][0]["comment"] == "Over the limit."
    so.reviews.reject(first.id, by="ana"), so.reviews.approve(second.id, by="ana")
    assert (so.stats().agreed, so.stats().advised) == (1, 2)


def test_a_reply_that_recommends_nothing_is_dropped_and_asked_for_later(lite, handbook, clock):
    History(lite, review=True).ask(250)

    assert lite.reviews.advise(saying("I would not approve."), policy=handbook) == 0
    assert lite.reviews.advise(saying("approve"), policy=handbook) == 0
    clock.advance("11m")
    assert lite.reviews.advise(saying("approve"), policy=handbook) == 1


def test_a_server_advises_and_a_model_that_hangs_delays_nothing(sqlite_url, handbook, monkeypatch):
    asked, freed = threading.Event(), threading.Event()

    async def slow(self, mode, messages, tools, on_text):
        asked.set(), freed.wait(60)
        return {"role": "assistant", "content": "Reject\n<b>Too much</b>"}

    monkeypatch.setattr("signoff._agent.providers.openai.OpenAI.ask", slow)
    with serving(sqlite_url, adviser={"model": "openai:judge", "policy": str(handbook)}) as server:
        history = History(server.so, review=True)
        first, second = history.ask(250), history.ask(260)
        assert asked.wait(30)
        assert server.so.reviews.approve(first.id, by="ana").status == "approved"
        freed.set()

        eventually(lambda: server.so.reviews.get(second.id).advice.opinion)

        page = server.browser(server.user("bo")).get(f"/reviews/{second.id}").text
        assert ("A model, " in page, "&lt;b&gt;Too much" in page) == (True, True)
        assert server.so.reviews.get(first.id).advice.opinion is None


def test_a_sentence_model_finds_the_same_meaning_in_other_words(sqlite_url, apply):
    with Signoff(sqlite_url, embeddings="onnx:Xenova/all-MiniLM-L6-v2") as so:
        history = History(so, review=True)
        history.decided(50, note="The parcel arrived broken and damaged")
        history.decided(50, "reject", note="We are changing our bank account")

        similar = so.reviews.get(
            history.ask(50, "Package was smashed on delivery").id
        ).advice.similar

        assert (similar.count, similar.approved) == (1, 1)


def test_embeddings_feed_novelty_and_go_with_an_erased_run(url, apply, sql):
    def embed(text):
        return [0, 3] if "not" in text else [2, 0]

    with Signoff(url, embeddings=embed) as so:
        history = History(so)
        for _ in range(5):
            history.ask(50, "the customer did get the parcel")
        apply(so, "rules: [{when: novelty > 0.6, action: review}]")

        assert history.ask(50, "the customer did get the parcel") is None
        assert "args.note" in history.ask(50, "the customer did not get the parcel").reason
        so.runs.erase("t-1", by="dpo")
        assert sql("SELECT count(*) FROM signoff_embeddings") == [(6,)]


def test_an_embedder_sees_no_secret_and_is_left_alone_once_it_hangs(server, apply, monkeypatch):
    monkeypatch.setattr("signoff._executor.embedding._PATIENCE", 0.05)
    apply(server.so, "secrets: [phrase]")
    seen = []
    so = server.remote(agent="a", embeddings=lambda text: seen.append(text) or time.sleep(1))

    for key in "12":
        args = {"phrase": "correct horse battery staple", "note": f"one two three four {key}"}
        assert so.calls.request("send", args, run="r", agent="a").status == "ready"

    assert seen == ["one two three four 1"]
    raised(Invalid, Signoff, server.so._backend.url, embeddings="bert", match="onnx:MODEL")
