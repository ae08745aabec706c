"""The protobuf frames of Feishu's long connection."""

import base64
import json
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

CONTROL, DATA = 0, 1

_Field = descriptor_pb2.FieldDescriptorProto
_REQUIRED, _OPTIONAL = _Field.LABEL_REQUIRED, _Field.LABEL_OPTIONAL
_SHAPES = {
    "Header": [("key", _Field.TYPE_STRING, _REQUIRED), ("value", _Field.TYPE_STRING, _REQUIRED)],
    "Frame": [
        ("SeqID", _Field.TYPE_UINT64, _REQUIRED),
        ("LogID", _Field.TYPE_UINT64, _REQUIRED),
        ("service", _Field.TYPE_INT32, _REQUIRED),
        ("method", _Field.TYPE_INT32, _REQUIRED),
        ("headers", _Field.TYPE_MESSAGE, _Field.LABEL_REPEATED),
        ("payload_encoding", _Field.TYPE_STRING, _OPTIONAL),
        ("payload_type", _Field.TYPE_STRING, _OPTIONAL),
        ("payload", _Field.TYPE_BYTES, _OPTIONAL),
        ("LogIDNew", _Field.TYPE_STRING, _OPTIONAL),
    ],
}


def events(received: Iterable[str | bytes]) -> Iterator[tuple[Any, bytes]]:
    """Each event, joined from its parts, with the frame to reply to."""
    parts: dict[str, dict[int, bytes]] = {}
    for frame in map(_frame().FromString, received):
        headers = {each.key: each.value for each in frame.headers}
        if frame.method != DATA or headers.get("type") != "event":
            continue
        so_far = parts.setdefault(headers["message_id"], {})
        so_far[int(headers.get("seq", 0))] = frame.payload
        if len(so_far) >= int(headers.get("sum", 1)):
            del parts[headers["message_id"]]
            yield frame, b"".join(part for _, part in sorted(so_far.items()))


def reply(frame: Any, answer: dict[str, Any] | None, seconds: float) -> bytes:
    """The reply to a frame. No answer means failure, which Feishu shows to whoever clicked."""
    ack: dict[str, Any] = {"code": 500 if answer is None else 200}
    if answer:
        ack["data"] = base64.b64encode(json.dumps(answer).encode()).decode()
    frame.payload = json.dumps(ack).encode()
    frame.headers.add(key="biz_rt", value=str(int(seconds * 1000)))
    return bytes(frame.SerializeToString())


def ping(service: int) -> bytes:
    headers = [{"key": "type", "value": "ping"}]
    frame = _frame()(SeqID=0, LogID=0, service=service, method=CONTROL, headers=headers)
    return bytes(frame.SerializeToString())


@cache
def _frame() -> Any:
    """The frame's class. It is built at run time, as generated code needs one protobuf release."""
    file = descriptor_pb2.FileDescriptorProto(name="frames.proto", syntax="proto2")
    for shape, fields in _SHAPES.items():
        message = file.message_type.add(name=shape)
        for number, (name, type, label) in enumerate(fields, 1):
            nested = ".Header" if type == _Field.TYPE_MESSAGE else None
            message.field.add(name=name, number=number, type=type, label=label, type_name=nested)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Frame"))
