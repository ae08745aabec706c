"""The least of frameworks, to try what all adapters share on each kind of store."""

from signoff.adapters._calls import OfferedTool, ResultCodec, ToolCall
from signoff.adapters._runner import Runner
from signoff.adapters._serialization import pack, unpack

TYPED = ResultCodec(dump=pack, load=lambda kept, result: result if kept is None else unpack(kept))


class Toy(Runner):
    """Its model follows `plan`: each reply is a call as `(tool, args)`, or the answer."""

    def __init__(self, so, plan, functions, context=dict, **options):
        super().__init__(so, "toy", lambda run: {"context": context()}, None, **options)
        self.plan, self.functions = plan, {each.__name__: each for each in functions}
        self.asked, self.results, self.opinion = [], [], "0.5"

    async def _advance(self, turn):
        history, context = [*(turn.state or [])], turn.run_options["context"]
        turn.track_context("context", context)
        await turn.declare(map(OfferedTool, self.functions))
        history += [["user", turn.prompt]] if turn.prompt else []
        while True:
            if history[-1][0] != "call":
                told = await turn.directions([{"role": "user", "content": history[0][1]}])
                self.asked.append((history[:], told))
                reply = self.plan[sum(role in ("call", "answer") for role, _ in history)]
                if isinstance(reply, str):
                    turn.text(reply)
                    return reply, [*history, ["answer", reply]], reply
                history.append(["call", list(reply)])
                await turn.before_batch(history)
            name, args = history[-1][1]

            async def execute(args, name=name):
                return self.functions[name](context, **args)

            outcome = await turn.acall(ToolCall(name, args, turn.batch), execute, TYPED)
            self.results.append(outcome.native)
            history.append(["result", outcome.text])

    async def _history_after(self, earlier, notes):
        history = [*(earlier.state or [])]
        if earlier.is_at_calls:
            tool_call = ToolCall(*history[-1][1], earlier.batch)
            history.append(["result", earlier.outcome_so_far(tool_call).text])
        return history + [["user", note] for note in notes]

    async def _explain(self, run, messages):
        self.asked.append((messages, None))
        return self.opinion
