from agents import Agent, Runner, function_tool
from scripted_openai_agents import ScriptedModel
from shop import PROMPT, TOOLS, TURNS, user_approves

import ahc
from ahc.openai_agents import guard_agent

with ahc.Client().open(PROMPT) as session:
    agent = Agent[None](name="Support", model=ScriptedModel(TURNS), tools=[function_tool(tool) for tool in TOOLS])
    agent = guard_agent(agent, session)

    result = Runner.run_sync(agent, PROMPT)
    while result.interruptions:
        state = result.to_state()
        for ask in result.interruptions:
            if user_approves(ask.name):
                state.approve(ask)
            else:
                state.reject(ask)
        result = Runner.run_sync(agent, state)
