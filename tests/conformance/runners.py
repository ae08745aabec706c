"""The part of a driver that is the same wherever an adapter has `start` and `resume`."""


class RunnerDriver:
    def __init__(self, world):
        self.world = world
        child = self.build("billing", world.tools)
        self.agent = self.build("support", [*world.tools, child.as_tool()])

    def start(self, text, conversation):
        return self.agent.start(text, conversation=conversation).output

    def stream(self, text, conversation):
        for event in self.agent.stream(text, conversation=conversation):
            self.world.show(event, event.text if event.type == "text" else None)
        return event.result.output

    def resume(self, run_id):
        return self.agent.resume(run_id).output

    def chat_agent(self):
        return self.agent

    def register(self):
        """The adapter has done it."""
