from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command
from scripted_langchain import ScriptedModel
from shop import PROMPT, TOOLS, TURNS, user_approves

import ahc
from ahc.langgraph import guard_tool_node

with ahc.Client().open(PROMPT) as session:
    model = ScriptedModel(turns=TURNS)
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", guard_tool_node(ToolNode(TOOLS), session))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    agent = graph.compile(checkpointer=InMemorySaver())

    config: RunnableConfig = {"configurable": {"thread_id": "chat"}}
    result = agent.invoke({"messages": [HumanMessage(PROMPT)]}, config)
    while asks := result.get("__interrupt__"):
        answers = {}
        for ask in asks:
            kinds = ["approve" if user_approves(call["name"]) else "reject" for call in ask.value["action_requests"]]
            answers[ask.id] = {"decisions": [{"type": kind} for kind in kinds]}
        result = agent.invoke(Command(resume=answers), config)
