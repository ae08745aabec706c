import pytest

from support.mcp_proxy import Shop, connect


@pytest.mark.parametrize(
    ("rule", "options", "meant"),
    [
        ("tools: [refunds]", [], "refund"),
        ("agents: [clerks]", ["--agent", "clerk"], "clerk"),
        ("tools: [wire]", ["--review", "Refund"], "refund"),
        ("tools: [wire]", ["--review", "Ref*"], "refund"),
    ],
)
def test_no_call_runs_while_a_name_is_misspelt(portal, sqlite_url, tmp_path, rule, options, meant):
    shop = Shop(tmp_path, sqlite_url)
    (tmp_path / "policy.yaml").write_text(f"rules: [{{{rule}, action: deny}}]")

    with shop.so, connect(portal, shop.stdio(*options)) as agent:
        shop.so.policy.apply(tmp_path / "policy.yaml", by="ana")
        result = agent.call("refund", order="A1", amount=5)

    assert f"Did you mean `{meant}`?" in result.content[0].text
    assert result.is_error
    assert shop.done("A1") == []
