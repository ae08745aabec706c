"""What is learned from one tenant's decisions is used for that tenant alone."""

from support.history import History
from support.server import serving

ACME, GLOBEX = ({"context": {"tenant": name}} for name in ("acme", "globex"))


def test_similar_cases_are_those_of_the_same_tenant(so, history):
    earlier = history.decided(20, "reject", comment="Acme never refunds these", **ACME)

    ours, *others = (so.reviews.get(history.ask(20, **it).id) for it in (ACME, GLOBEX, {}))

    assert [case.review_id for case in ours.advice.similar.cases] == [earlier.id]
    assert [each.advice.similar for each in others] == [None, None]


def test_a_model_is_told_only_its_own_tenants_corrections(lite):
    history, prompts = History(lite, review=True), []
    history.decided(20, "reject", comment="Acme never refunds these", agent="support", **ACME)

    def model(messages, tools):
        prompts.append(str(messages))
        return {"role": "assistant", "content": "Hello"}

    agent = lite.agent("support", model=model, tools=[history.refund], corrections=5)
    for about in (ACME, GLOBEX, {}):
        agent.start("Hi", **about)

    assert ["Acme never" in each for each in prompts] == [True, False, False]


def test_each_tenant_has_a_risk_model_of_its_own(sqlite_url):
    with serving(sqlite_url) as server:
        history = History(server.so, review=True)
        for n in range(10):
            history.decided(20 + n, **ACME), history.decided(20_000 + n, "reject", **ACME)
            history.decided(20 + n, "reject", **GLOBEX), history.decided(20_000 + n, **GLOBEX)

        model = server.remote(server.user("root", "admin")).policy.learn(by="root")

        assert history.ask(22, **ACME).advice.risk < 0.5 < history.ask(22, **GLOBEX).advice.risk
        assert history.ask(22, context={"tenant": "initech"}).advice.risk is None
        assert history.ask(22).advice.risk is None
        assert "acme" not in model.model_dump_json()


def test_a_suggestion_loosens_a_rule_only_for_the_tenant_that_gave_the_evidence(lite, apply):
    def request(run, **about):
        return lite.calls.request("refund", {"order": "A1"}, run=run, **about)

    apply(lite, "rules:\n- {name: refunds, tools: refund, action: review}\n")
    for n in range(385):
        lite.reviews.approve(request(f"r{n}", **ACME).review.id, by="ana")
    for n in range(2):
        lite.reviews.reject(request(f"g{n}", **GLOBEX).review.id, by="ana")

    [it] = lite.policy.suggest()
    apply(lite, it.policy)

    assert (it.tenant, it.values["of"]) == ("acme", 385)
    now = [request(f"new-{n}", **about).status for n, about in enumerate([ACME, GLOBEX, {}])]
    assert now == ["ready", "waiting", "waiting"]
