"""The types of channel: a folder for each vendor, and a module for each generic protocol."""

import pkgutil

from signoff._channels.channel import Channel

TYPES = {
    "apprise": "apprise:Apprise",
    "bpm": "bpm:Bpm",
    "dingtalk": "dingtalk.cards:DingTalkCards",
    "dingtalk-approval": "dingtalk.approvals:DingTalkApprovals",
    "dingtalk-bot": "dingtalk.bot:DingTalkBot",
    "feishu": "feishu.cards:FeishuCards",
    "feishu-approval": "feishu.approvals:FeishuApprovals",
    "feishu-bot": "feishu.bot:FeishuBot",
    "mail": "mail.channel:Mail",
    "slack": "slack.channel:Slack",
    "webhook": "webhook:Webhook",
    "wecom": "wecom.cards:WeComCards",
    "wecom-ai-bot": "wecom.ai_bot:WeComAiBot",
    "wecom-approval": "wecom.approvals:WeComApprovals",
    "wecom-bot": "wecom.bot:WeComBot",
}
"""The class for each `type` in the settings. It is imported only if a channel has that type."""


def load(type_name: str) -> type[Channel]:
    found: type[Channel] = pkgutil.resolve_name(f"{__name__}.{TYPES[type_name]}")
    return found
