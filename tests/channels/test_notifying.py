"""Who is told of what, when, and in which words."""

import re

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from signoff import Signoff

from support import ROOT, eventually, internals
from support.office import PEOPLE, Office
from support.vendors.dingtalk import DingTalkBot
from support.vendors.endpoint import Endpoint
from support.vendors.feishu import FeishuByHttp
from support.vendors.mail import Gateway, Smtp
from support.vendors.slack import SlackByHttp
from support.vendors.wecom import WeComBot


def titles(posts):
    return [(post.text.split(":")[0], post.mentions) for post in posts]


def test_a_group_hears_of_each_turn_with_a_mention_of_those_responsible(office, fake, clock):
    everyone, finance = fake(WeComBot), fake(WeComBot)
    shop = office({"all": everyone.settings(), "finance": finance.settings(groups="finance")})
    review = shop.refund(20_000)
    for step in (
        lambda: None,
        lambda: clock.advance("2h"),
        lambda: shop.so.reviews.approve(review.id, by="ana"),
        lambda: shop.so.reviews.approve(review.id, by="cy"),
        lambda: shop.so.reviews.reject(review.id, by="di"),
        lambda: shop.refund(),
        lambda: clock.advance("4h"),
        lambda: clock.advance("8h"),
    ):
        step()
        shop.wait_until_sent()

    managers, others = ["WeAna", "WeBo"], ["WeCy", "WeDi"]
    assert titles(everyone.posts) == [
        ("Approval needed", managers),
        ("Reminder", managers),
        ("Approval needed", others),
        ("Rejected", []),
        ("Approval needed", managers),
        ("Escalated", managers + others),
        ("Expired", []),
    ]
    assert titles(finance.posts) == [titles(everyone.posts)[n] for n in (2, 3, 5, 6)]


def test_a_review_for_anyone_goes_to_all_who_may_decide_it_each_in_their_language(office):
    people = {"ana": PEOPLE["ana"] | {"language": "zh"}, "bo": PEOPLE["bo"]}
    shop, smtp = office.on(Smtp, people=people)
    shop.served.user("eve", email="eve@example.com")
    shop.served.user("aud", role="auditor", email="aud@example.com")
    shop.tools["wipe"] = shop.so.tool(lambda disk: None, name="wipe", review=True)
    shop.ask("wipe", {"disk": "sda"}, {"requested_by": "bo"})
    shop.wait_until_sent()

    texts = {post.to: post.text for post in smtp.posts}
    assert texts.keys() == {"ana@example.com", "eve@example.com"}
    assert "support wants to run wipe." in texts["eve@example.com"]
    assert "support 请求执行 wipe。" in texts["ana@example.com"]
    assert re.search("原因：.*[一-鿿]", texts["ana@example.com"])


def test_a_burst_of_500_is_a_few_digests_within_each_vendors_limit(
    office, fake, clock, monkeypatch, sqlite_url, policy
):
    internals.override(monkeypatch, "seconds between messages to Slack", 1)
    vendors = {"ding": fake(DingTalkBot), "slack": fake(SlackByHttp), "wecom": fake(WeComBot)}
    with Signoff(sqlite_url, policy=policy) as so:
        refund = Office(so, {}).tools["refund"]
        for number in range(500):
            if number == 460:  # So most are a backlog, and the rest come one by one.
                shop = office({name: vendor.settings() for name, vendor in vendors.items()})
            so.calls.request(refund, {"order": "A1", "amount": 250}, run=f"burst-{number}")

    def told(vendor):
        counts = (re.match(r"Reviews waiting: (\d+)", post.text) for post in list(vendor.posts))
        return sum(int(count[1]) if count else 1 for count in counts)

    def all_are_told():
        clock.advance("1s")
        return all(told(vendor) >= 500 for vendor in vendors.values())

    eventually(all_are_told)
    for vendor in vendors.values():
        assert told(vendor) == 500
        assert len(vendor.posts) < 50  # The fakes hold each minute to the vendor's own limit.
        digest = next(post for post in vendor.posts if "Reviews waiting" in post.text)
        assert (digest.link, len(digest.mentions), digest.buttons) == (f"{shop.url}/", 2, {})


def test_no_setting_takes_a_channel_past_its_vendors_limit_nor_does_a_restart(office, fake, clock):
    bot = fake(DingTalkBot)
    channels = {"chat": bot.settings(digest_after=100)}
    shop = office(channels)
    for _ in range(22):
        shop.refund()
    eventually(lambda: len(bot.posts) == 18)
    office.stop()
    shop = office(channels)
    last = shop.refund()
    eventually(lambda: shop.deliveries(last))
    assert len(bot.posts) == 18

    clock.advance(61)
    eventually(lambda: len(bot.posts) == 23)


def test_news_that_is_overtaken_while_a_channel_is_down_is_not_sent_late(office, clock):
    shop, bot = office.on(WeComBot)
    bot.troubles = [bot.BUSY]
    review = shop.refund()
    shop.wait_until_sent()
    shop.so.reviews.approve(review.id, by="ana")
    clock.advance(10)
    shop.wait_until_sent()

    assert titles(bot.posts) == [("Approved", [])]
    assert [each.status for each in shop.deliveries(review)] == ["skipped", "sent"]


def test_a_value_is_shown_so_that_it_cannot_pass_for_another_and_a_result_is_shown_too(office):
    shop, feishu = office.on(FeishuByHttp)
    shop.tools["look"] = shop.so.tool(
        lambda **given: {"total": 3}, name="look", verify=True, parameters={"type": "object"}
    )
    shop.ask("look", {"a": "250", "b": 250, "c": "", "d": "x\namount: 1", "e: f": [1, "二"]})
    shop.wait_until_sent()

    lines = ['a: "250"', "b: 250", 'c: ""', 'd: "x\\namount: 1"', '"e: f": [1, "二"]']
    assert "\n".join([*lines, '→ Result: {"total": 3}']) in feishu.posts[0].text


def test_a_secret_that_a_rule_reads_is_not_quoted_in_the_reason(office, fake, policy):
    rule = "{name: cards, action: review, when: 'args.note.startsWith(\"4\")'}"
    policy.write_text(f"secrets: [note]\nrules: [{rule}]")
    bot, app = fake(WeComBot), fake(Endpoint)
    shop = office({"chat": bot.settings(), "app": app.settings()})
    shop.refund(note="4242-hunter2")
    shop.wait_until_sent()

    assert "args.note" in bot.posts[0].text
    assert "hunter2" not in repr([bot.posts, app.events])


def test_a_text_message_keeps_its_link_whole(office, fake, monkeypatch):
    from apprise.plugins.custom_json import NotifyJSON

    monkeypatch.setattr(NotifyJSON, "body_maxlen", 160)
    shop, gateway = office.on(Gateway)
    review = shop.refund(note="x" * 500)
    shop.wait_until_sent()

    assert gateway.posts[0].link == f"{shop.url}/reviews/{review.id}"
    assert gateway.posts[0].text.startswith("Approval needed: refund")
    assert len(gateway.posts[0].text) <= 160


def test_a_server_warns_as_it_starts_of_settings_that_would_leave_someone_untold(office, log):
    office.on(SlackByHttp, people={}, groups="finanse")

    for warning in ("a stage to oa", "the group finanse", "Nobody has an id on channel chat"):
        assert warning in log()


def test_every_sentence_has_its_chinese_with_the_same_blanks():
    keywords = {"N_": None, "_say": None, "say": None, "translate": (2,)}
    folder = ROOT / "src/signoff/_channels"
    used = {"Approve", "Reject"} | {
        message
        for path, _, message, *_ in extract_from_dir(folder, keywords=keywords)
        # That other `say` makes errors, whose Chinese is with the inbox's.
        if "_core.translatable import" not in (folder / path).read_text(encoding="utf-8")
    }
    with (folder / "locale/zh_Hans/messages.po").open("rb") as file:
        chinese = {each.id: each.string for each in read_po(file) if each.id}

    assert used == chinese.keys()
    for english, translated in chinese.items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", translated))


def test_every_type_has_a_page_with_all_its_keys_that_says_how_it_was_tested():
    pages = [path.read_text(encoding="utf-8") for path in ROOT.glob("docs/channels/*.md")]
    common = (ROOT / "docs/channels.md").read_text(encoding="utf-8")

    for name, keys in internals.channel_keys().items():
        page = next(page for page in pages if re.search(rf"type: {name}(?![\w-])", page))
        unsaid = [
            key for key in keys if not re.search(rf"`{key}`|\b{key}:", page + common + _approvals())
        ]
        assert unsaid == [], name
        assert "## How it was tested" in page, name


def _approvals():
    return (ROOT / "docs/channels/approvals.md").read_text(encoding="utf-8")
