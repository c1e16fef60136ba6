from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from scripted_langchain import ScriptedModel
from shop import PROMPT, TOOLS, TURNS, user_approves

import ahc
from ahc.langchain import GuardMiddleware

with ahc.Client().open(PROMPT) as session:
    model = ScriptedModel(turns=TURNS)
    agent = create_agent(model, TOOLS, middleware=[GuardMiddleware(session)], checkpointer=InMemorySaver())

    config: RunnableConfig = {"configurable": {"thread_id": "chat"}}
    result = agent.invoke({"messages": [HumanMessage(PROMPT)]}, config)
    while asks := result.get("__interrupt__"):
        answers = {}
        for ask in asks:
            kinds = ["approve" if user_approves(call["name"]) else "reject" for call in ask.value["action_requests"]]
            answers[ask.id] = {"decisions": [{"type": kind} for kind in kinds]}
        result = agent.invoke(Command(resume=answers), config)
