"""WeCom: a group bot, an AI bot, an app's template cards and approvals."""
