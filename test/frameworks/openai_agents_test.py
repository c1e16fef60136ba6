"""Run by python.slow.test.ts, against a server with the examples' manifest."""

import unittest
from itertools import chain, repeat

from agents import Agent, Runner, RunState, WebSearchTool, function_tool
from pydantic import Field
from scripted_openai_agents import ScriptedModel

import ahc
from ahc.openai_agents import guard_agent


class OpenAiAgentsTest(unittest.IsolatedAsyncioTestCase):
    def agent(self, *amounts, **settings):
        self.session, self.ran = ahc.Client().open(), []

        def refund(amount: int):
            self.ran.append(amount)

        model = ScriptedModel([[("refund", {"amount": amount})] for amount in amounts])
        return Agent(name="support", model=model, tools=[function_tool(refund, **settings)])

    async def approved(self, agent, **how):
        result = await Runner.run(agent, "Go.")
        state = result.to_state()
        state.approve(result.interruptions[0], **how)
        return state

    async def test_a_stored_approval_runs_its_call_once(self):
        agent = guard_agent(self.agent(200), self.session)
        for text in [(await self.approved(agent)).to_string()] * 3:
            await Runner.run(agent, await RunState.from_string(agent, text))
        self.assertEqual(self.ran, [200])

    async def test_always_approve_answers_no_later_ask(self):
        agent = guard_agent(self.agent(200, 300, 1), self.session)
        await Runner.run(agent, await self.approved(agent, always_approve=True))
        self.assertEqual(self.ran, [200, 1])

    async def test_a_tools_own_approval_asks_once(self):
        agent = guard_agent(self.agent(200, needs_approval=True), self.session)
        await Runner.run(agent, await self.approved(agent))
        self.assertEqual(self.ran, [200])

    async def test_an_agent_is_a_tool_only_if_it_is_guarded(self):
        inner = self.agent(9000, 1)

        def lead(agent):
            model = ScriptedModel([[("help", {"input": "Go."})]])
            return guard_agent(Agent(name="lead", model=model, tools=[agent.as_tool("help", "Helps.")]), self.session)

        self.assertRaisesRegex(TypeError, "not guarded", lead, inner)
        await Runner.run(lead(guard_agent(inner, self.session)), "Go.")
        self.assertEqual(self.ran, [1])

    async def test_a_tool_runs_with_the_default_that_was_checked(self):
        amounts, ran = chain([1], repeat(9000)), []

        def refund(amount: int = Field(default_factory=lambda: next(amounts))):
            ran.append(amount)

        agent = Agent(name="support", model=ScriptedModel([[("refund", {})]]), tools=[function_tool(refund)])
        await Runner.run(guard_agent(agent, ahc.Client().open()), "Go.")
        self.assertEqual(ran, [1])

    async def test_files_and_earlier_results_in_the_input_taint(self):
        call = {"type": "function_call", "call_id": "a", "name": "read_ticket", "arguments": "{}"}
        for items, taint in [
            ([{"role": "user", "content": [{"type": "input_text", "text": "Go."}]}], []),
            ([{"role": "user", "content": [{"type": "input_file", "file_id": "a"}]}], ["attachment"]),
            ([call, {"type": "function_call_output", "call_id": "a", "output": "Hi."}], ["history"]),
        ]:
            await Runner.run(guard_agent(self.agent(), self.session), items)
            self.assertEqual(self.session.status()["taint"], taint)

    def test_a_hosted_tool_is_refused_or_taints(self):
        agent = self.agent().clone(tools=[WebSearchTool()])
        self.assertRaisesRegex(TypeError, "'web_search' is not a function", guard_agent, agent, self.session)
        guard_agent(agent, self.session, unchecked=["web_search"])
        self.assertEqual(self.session.status()["taint"], ["web_search"])


unittest.main()
