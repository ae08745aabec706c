"""DingTalk: a group bot, interactive cards and OA approvals."""
