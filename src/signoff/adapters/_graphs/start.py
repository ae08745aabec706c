"""Starts a turn: begins its runs, and tells the model what the previous turn left unfinished."""

from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.types import Command

from signoff import Invalid
from signoff._executor.modes import in_thread
from signoff.adapters import _withdrawing
from signoff.adapters._calls import Outcome, enclosing_call
from signoff.adapters._conversations import EarlierTurn, calls_in_words
from signoff.adapters._graphs import held_answers, results
from signoff.adapters._graphs.internals import READ, SEND, TASK, trigger_of
from signoff.adapters._graphs.layout import (
    DRIVEN,
    SCOPE,
    Config,
    Gate,
    Scope,
    read_marks,
    write_marks,
)
from signoff.adapters._graphs.messages import (
    RESUMED,
    field,
    messages_in,
    messages_of,
    open_calls,
    prompts,
)
from signoff.adapters._graphs.state import GraphTurn
from signoff.adapters._graphs.tools import tool_call_of
from signoff.adapters._graphs.visits import (
    describe_owner,
    make_turn,
    new_run,
    place,
    point,
    refuse_if_held,
)
from signoff.adapters._turn import Turn
from signoff.adapters._turn_record import ANSWER
from signoff.adapters._values import NOTE, Json, short_hash


class Start(Runnable[Any, Any]):
    """Replaces the node that takes a graph's input."""

    def __init__(self, whole: Runnable[Any, Any], without_edges: Runnable[Any, Any]) -> None:
        self._whole, self._without_edges = whole, without_edges

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        start = _TurnStart(input, config or {})
        if not start.resumes_earlier:
            return self._whole.invoke(input, config)
        self._without_edges.invoke(input, config)
        return start.resume_earlier()

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        start = await in_thread(_TurnStart, input, config or {})
        if not start.resumes_earlier:
            return await self._whole.ainvoke(input, config)
        await self._without_edges.ainvoke(input, config)
        return await in_thread(start.resume_earlier)


class _TurnStart:
    def __init__(self, input: Any, config: Config) -> None:
        self._input, self._config = input, config
        self._scope: Scope = config["configurable"][SCOPE]
        self._send, self._key = config["configurable"][SEND], self._scope.layout.key or ""
        self._earlier_turn = None if self._scope.in_call else self._scope.invocation.earlier_turn
        self._saved = self._earlier_turn.load() if self._earlier_turn else {}
        self.resumes_earlier = self._earlier_turn is not None
        if not (self._key and self._scope.layout.gates):
            return
        self._given = messages_in({self._key: field(input, self._key)}, self._key)
        earlier = [] if self._scope.in_call else self._scope.invocation.earlier
        self._close(earlier)
        runs = {gate.marks_key: self._begin(gate) for gate in self._scope.layout.gates}
        write_marks(config, begins=True, runs=runs)

    def resume_earlier(self) -> None:
        """Go straight to the node at which an earlier turn waited."""
        assert self._earlier_turn
        owed = [self._saved["calls"][key] for key in self._saved["owed"]["calls"]]
        waiting = owed[0] if owed else self._saved["waiting"]
        path = [part.split(":")[0] for part in waiting["task"].split("|") if ":" in part]
        depth = len(self._scope.outer_steps)
        self._send([(trigger_of(path[depth]), None)])
        if depth < len(path) - 1:
            return
        self._scope.invocation.earlier_turn = None
        with self._earlier_turn.saving() as saved:
            saved["owed"] = None
            if owed:
                self._ask_again(owed)
            elif "answer" in waiting:
                shown = held_answers.blank(draft := AIMessage(waiting["answer"]))
                draft.id = shown.id
                saved.setdefault("drafts", {})[shown.id] = results.stored(draft)
                self._send([(self._key, [HumanMessage(RESUMED), shown])])
                write_marks(self._config, latest=waiting["mark"])
            else:
                write_marks(self._config, review=waiting)

    def _ask_again(self, owed: list[Json]) -> None:
        """Add the pending calls to the history again, since a result must follow its call."""
        step, marks, calls = place(self._config)[1], {}, []
        for each in owed:
            id = f"call_{short_hash(each['made']['id'], step)}"
            calls.append(each["made"] | {"id": id})
            marks[id] = {"heard": (each["mark"] or {}).get("heard", {}), "id": None, "step": step}
            marks[id] |= {"place": each["place"], "began_in": each["began_in"]}
        self._send([(self._key, [HumanMessage(RESUMED), AIMessage("", tool_calls=calls)])])
        write_marks(self._config, calls=marks, latest=next(iter(marks.values())))

    def _begin(self, gate: Gate) -> str:
        scope, config = self._scope, self._config
        if self._earlier_turn and self._saved["agent"] == gate.agent:
            return str(self._earlier_turn.id)
        if not gate.is_middleware and gate.marks_key in scope.joined:
            return scope.joined[gate.marks_key]
        id, about = new_run(gate, config, self._seed(gate))
        if DRIVEN in config["configurable"] and not (scope.in_call or scope.outer_steps):
            id, about = config["configurable"][DRIVEN].id, {}
        turn = make_turn(gate, config, id)
        turn.about = about
        if not scope.invocation.is_ours:
            refuse_if_held(turn.unfinished_before())
        turn.register_tools(scope.layout.offers.get(gate, ()))
        self._check_answers(gate, turn)
        caller = {} if scope.in_call else describe_owner(gate, config, scope.invocation)

        def begin(saved: Json) -> None:
            saved.setdefault("began", config["configurable"]["checkpoint_map"].get("", ""))
            saved.update(caller, fork=scope.invocation.fork, rewinds=len(turn.rewinds))
            saved.update(owed=None, left=False)
            saved.update({"point": point(config)} if "rewind" in turn.abilities else {})

        if turn.copy.version == 0 and turn.try_update(change=begin):  # The run is new.
            turn.raise_if_cancelled(turn.view)
        else:
            turn.record()
            with turn.saving() as saved:
                is_again = "began" in saved and scope.invocation.rewound != id
                if is_again and (not scope.in_call or turn.status() == "finished"):
                    turn.branch()
                    if not scope.in_call:
                        saved.update(branch=config["configurable"][TASK], calls={}, waiting=None)
                begin(saved)
        scope.unfinished[id] = turn
        return id

    def _seed(self, gate: Gate) -> object:
        """A value to derive the run's id from.

        It stays the same if the turn is replayed from its start, or if two resumes of its caller
        race.
        """
        configurable, asked = self._config["configurable"], prompts(self._given)
        if enclosing_call.get():
            number = place(self._config)[0].rpartition("|")[2]
            also = [number] if number.isdigit() else []
            return [
                gate.name(self._config),
                *(each.text for each in asked),
                *also,
                *self._scope.outer_steps,
            ]
        if self._scope.outer_steps or not asked or configurable.get("thread_id") is None:
            return configurable[TASK]
        return asked[-1].id or configurable[TASK]

    def _check_answers(self, gate: Gate, turn: Turn) -> None:
        layout = self._scope.layout
        if layout.answers or layout.below or self._scope.outer_steps or gate not in layout.offers:
            return
        if turn.possible_actions(ANSWER).verifies:
            raise Invalid(
                f"A person may have to verify the answers of {gate.agent}, but its graph has no "
                "node at which they could wait. End it with `answer_node`."
            )

    def _close(self, earlier: list[GraphTurn]) -> None:
        """Complete the history of the previous turn.

        Providers refuse a call with no result, and the model must know what has already been done.
        """
        config, gates = self._config, self._scope.layout.gates
        history = messages_of(config["configurable"][READ](self._key) or [])
        runs = (read_marks(config) or {}).get("runs", {})
        last = [
            make_turn(gate, config, runs[gate.marks_key])
            for gate in gates
            if gate.marks_key in runs
        ]
        answered = {getattr(each, "tool_call_id", None) for each in self._given}
        unanswered = [call for call in open_calls(history) if call["id"] not in answered]
        for call in unanswered:
            self._tell(call, self._outcome_so_far(call, [*last, *earlier]))
        for turn in last if history and not answered - {None} else ():
            before = EarlierTurn(turn.so, turn.id)
            if notes := [*(before.sub_agent_notes() if unanswered else ()), *before.rewind_notes()]:
                self._send([(self._key, [HumanMessage(each) for each in notes])])
        if self._scope.outer_steps and not history:
            # An interrupted subgraph has passed nothing to the graph around it, so summarize its
            # calls.
            for turn in earlier:
                if turn.load().get("agent") in [gate.agent for gate in gates]:
                    self._send([(self._key, _summary(turn))])

    def _outcome_so_far(self, call: Config, turns: list[GraphTurn]) -> Outcome[Any]:
        for turn in turns:
            for record in turn.load().get("calls", {}).values():
                if record["made"]["id"] == call["id"]:
                    return turn.outcome_so_far(tool_call_of(record), results.codec(call, self._key))
        told = _withdrawing.outcome_so_far(
            self._scope.layout.gates[0].so, call["name"], call["args"]
        )
        unknown = f"{call['name']} has no result: the turn was interrupted."
        return told or Outcome(unknown, is_error=True)

    def _tell(self, call: Config, outcome: Outcome[Any]) -> None:
        reply = results.reply(outcome, call, self._key)
        told = [e for e in messages_in(reply, self._key) if field(e, "tool_call_id") == call["id"]]
        plain = Outcome[Any](outcome.text, outcome.is_error)
        self._send([(self._key, told or [results.reply(plain, call, self._key)])])
        for each in reply if isinstance(reply, list) else [reply]:
            if isinstance(each, Command) and each.graph is None and isinstance(each.update, dict):
                changes = each.update.items()
                self._send([e for e in changes if e[0] != self._key and self._is_free(e[0])])

    def _is_free(self, name: str) -> bool:
        """Whether the state has this field, and the new input leaves it alone."""
        try:
            self._config["configurable"][READ](name)
        except KeyError:
            return False
        return field(self._input, name) is None


def _summary(turn: Turn) -> list[BaseMessage]:
    if not (told := calls_in_words(turn.so, turn.id)):
        return []
    first = f"{NOTE}An earlier turn was interrupted. Do not repeat its calls: one that is pending"
    return [HumanMessage("\n".join([f"{first} will run once a person approves it.", *told]))]
