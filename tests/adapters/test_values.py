"""Stored states, typed values and a context's changes come back as they were."""

import json
from collections import namedtuple
from dataclasses import dataclass, field
from enum import Enum
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from signoff._core import deltas
from signoff.adapters._context import ContextChanges
from signoff.adapters._serialization import Unstorable, pack, unpack

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
KEYS = st.sampled_from(["a", "b", "$class"])
JSON = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 1.0, "", "ab", "aba"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)
Pair = namedtuple("Pair", "left right")


class Colour(Enum):
    RED = "red"


class Order(BaseModel):
    item: object = None


@dataclass(frozen=True, slots=True)
class Box:
    item: object


@dataclass
class Desk:
    key: str = "hunter2"
    seat: object = None
    notes: list = field(default_factory=list)


TYPED = st.recursive(
    JSON | st.binary(max_size=4) | st.dates() | st.uuids() | st.just(Colour.RED),
    lambda inner: (
        st.builds(Order, item=inner)
        | st.builds(Box, inner)
        | st.builds(Pair, inner, inner)
        | st.tuples(inner)
        | st.dictionaries(st.integers(0, 2), inner)
    ),
    max_leaves=5,
)


def stored(value):
    return json.loads(json.dumps(value))


@quick
@given(JSON, JSON)
def test_a_delta_makes_one_value_of_another(start, end):
    made = deltas.apply(start, stored(deltas.between(start, end)))
    assert json.dumps(made, sort_keys=True) == json.dumps(end, sort_keys=True)


@quick
@given(TYPED)
def test_a_value_comes_back_with_its_types(value):
    assert repr(unpack(stored(pack(value)))) == repr(value)


@pytest.mark.parametrize("name", [["os", "system"], ["subprocess", "Popen"], ["absent", "Thing"]])
def test_a_stored_name_runs_nothing(name):
    with pytest.raises(Unstorable):
        unpack({"$class": name, "value": "true"})


@quick
@given(st.dictionaries(KEYS, JSON), st.dictionaries(KEYS, JSON))
def test_a_contexts_changes_make_a_new_one_the_same(start, end):
    first, second = stored(start), stored(start)
    watched = ContextChanges(first, [])
    first.clear()
    first.update(end)

    ContextChanges(second, stored(watched.changes()))

    assert second == end


@pytest.mark.parametrize("make", [Desk, lambda: SimpleNamespace(**vars(Desk()))])
def test_an_objects_changes_add_up_over_several_processes(make):
    changes = []
    for note in ("one", "two"):
        watched = ContextChanges(desk := make(), changes)
        desk.notes.append(note)
        desk.seat = Box(note)
        changes = stored(watched.changes())

    ContextChanges(last := make(), changes)

    assert (last.notes, last.seat) == (["one", "two"], Box("two"))
    assert "hunter2" not in str(changes)


def test_a_shared_context_that_has_moved_on_is_left_alone():
    watched = ContextChanges(shared := {"balance": 100}, [])
    shared["balance"] = 90
    changes = watched.changes()
    shared["balance"] = 70

    ContextChanges(shared, changes)

    assert shared == {"balance": 70}
