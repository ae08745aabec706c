"""Feishu and Lark: a group bot, interactive cards and approvals."""
