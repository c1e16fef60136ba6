"""Runs agents for python.slow.test.ts, which holds the tools and the user. They talk in lines of JSON."""

import asyncio
import json
import sys
import threading

from pydantic_core import core_schema
from shop import PROMPT

import ahc

lock = threading.Lock()


def host(kind, value):
    with lock:
        print(json.dumps([kind, value]), flush=True)
        answer = json.loads(sys.stdin.readline())
    if "error" in answer:
        raise RuntimeError(answer["error"])
    return answer.get("value")


def read_ticket(id: str):
    """A tool."""
    return host("run", ["read_ticket", {"id": id}])


def get_customer(id: str):
    """A tool."""
    return host("run", ["get_customer", {"id": id}])


def refund(amount: int):
    """A tool."""
    return host("run", ["refund", {"amount": amount}])


def send_email(to: str):
    """A tool."""
    return host("run", ["send_email", {"to": to}])


def wipe(id: str):
    """A tool."""
    return host("run", ["wipe", {"id": id}])


class Cents(int):
    """Is parsed to dollars. The OpenAI SDK would drop a validator in `Annotated`."""

    @classmethod
    def __get_pydantic_core_schema__(cls, *_):
        return core_schema.no_info_after_validator_function(lambda cents: cents // 100, core_schema.int_schema())


def credit(amount: Cents = 6000):
    """A tool."""
    return host("run", ["credit", {"amount": amount}])


TOOLS = [read_ticket, get_customer, refund, send_email, wipe, credit]


async def openai_agents(session, turns):
    from agents import Agent, Runner, RunState, function_tool, handoff
    from scripted_openai_agents import ScriptedModel

    from ahc.openai_agents import guard_agent

    # Each scenario starts with a handoff, and its errors are in the tools' own words.
    model = ScriptedModel([[("transfer_to_support", {})], *turns])
    tools = [function_tool(tool, failure_error_function=lambda _, error: str(error)) for tool in TOOLS]
    plain = Agent(name="triage", model=model, handoffs=[handoff(Agent(name="support", model=model, tools=tools))])
    result = await Runner.run(guard_agent(plain, session()), PROMPT)
    while result.interruptions:
        agent = guard_agent(plain, session())
        state = await RunState.from_string(agent, result.to_state().to_string())
        for ask in state.get_interruptions():
            (state.approve if host("answer", json.loads(ask.arguments)) else state.reject)(ask)
        result = await Runner.run(agent, state)
    return model.results[1:]


async def graph_driver(name, session, turns):
    from langchain.agents import create_agent
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.messages import ToolMessage
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition
    from langgraph.types import Command
    from scripted_langchain import ScriptedModel

    from ahc.langchain import GuardMiddleware
    from ahc.langgraph import guard_tool_node

    class TellErrors(AgentMiddleware):
        """Without it, LangChain ends the run at a tool's error."""

        def wrap_tool_call(self, request, handler):
            try:
                return handler(request)
            except RuntimeError as error:
                return ToolMessage(str(error), tool_call_id=request.tool_call["id"])

        async def awrap_tool_call(self, request, handler):
            try:
                return await handler(request)
            except RuntimeError as error:
                return ToolMessage(str(error), tool_call_id=request.tool_call["id"])

    model, saver = ScriptedModel(turns=turns), InMemorySaver()

    def build():
        if name.startswith("langchain"):
            middleware = [TellErrors(), GuardMiddleware(session())]
            return create_agent(model, TOOLS, middleware=middleware, checkpointer=saver)
        graph = StateGraph(MessagesState)
        graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
        graph.add_node("tools", guard_tool_node(ToolNode(TOOLS, handle_tool_errors=True), lambda _thread: session()))
        graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
        return graph.compile(checkpointer=saver)

    given, config = {"messages": [("user", PROMPT)]}, {"configurable": {"thread_id": "chat"}}
    while True:
        result = await build().ainvoke(given, config) if name.endswith("async") else build().invoke(given, config)
        if "__interrupt__" not in result:
            return [(message.tool_call_id, message.content) for message in result["messages"] if message.type == "tool"]
        answers = {}
        for ask in result["__interrupt__"]:
            kinds = ["approve" if host("answer", call["args"]) else "reject" for call in ask.value["action_requests"]]
            answers[ask.id] = {"decisions": [{"type": kind} for kind in kinds]}
        given = Command(resume=answers)


def play(name, url, token, id, turns):
    def session():
        return ahc.Client(url, token).resume(id)

    return asyncio.run(openai_agents(session, turns) if name == "openai-agents" else graph_driver(name, session, turns))


while line := sys.stdin.readline():
    print(json.dumps(["done", play(**json.loads(line))]), flush=True)
