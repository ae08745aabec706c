"""Logging for long-running commands: to standard error, as text or as JSON lines."""

import json
import logging
import os
from datetime import UTC, datetime

from signoff._core.errors import Invalid

_LEVELS = ("debug", "info", "warning", "error")
_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


def start() -> None:
    level = _chosen("SIGNOFF_LOG", _LEVELS, "info")
    handler = logging.StreamHandler()
    if is_json():
        handler.setFormatter(_Json())
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=[handler])
    logging.getLogger("signoff").setLevel(level.upper())


def is_json() -> bool:
    return _chosen("SIGNOFF_LOG_FORMAT", ("text", "json"), "text") == "json"


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _BUILT_IN},
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


def _chosen(variable: str, choices: tuple[str, ...], default: str) -> str:
    value = os.environ.get(variable, "").strip().lower() or default
    if value not in choices:
        raise Invalid(f"{variable} is {value!r}. Use one of: {', '.join(choices)}.")
    return value
