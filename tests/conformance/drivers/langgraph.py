from langgraph.graph import START, MessagesState, StateGraph

from signoff.adapters.langgraph import SignoffGraph

from conformance.drivers import langchain


class Driver(langchain.Driver):
    def build(self, name, tools, checkpointer=None):
        model = langchain.Model(world=self.world, agent=name)
        gate = SignoffGraph(self.world.so, name, model=model, **self.world.options)

        def ask(state):
            return {"messages": [model.bind_tools(gate.withdraw_tools()).invoke(state["messages"])]}

        builder = StateGraph(MessagesState)
        builder.add_node("model", ask)
        builder.add_node("tools", gate.tool_node(tools))
        builder.add_node("answer", gate.answer_node(rewrite="model"))
        builder.add_edge(START, "model")
        builder.add_conditional_edges(
            "model", lambda state: "tools" if state["messages"][-1].tool_calls else "answer"
        )
        builder.add_edge("tools", "model")
        return builder.compile(checkpointer)
