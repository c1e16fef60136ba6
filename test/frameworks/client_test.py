"""Run by python.slow.test.ts, against a server with the examples' manifest."""

import asyncio
import json
import os
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import Request, urlopen

import ahc
from ahc._http import Http

client = ahc.Client()


def answer(approval, verb, **body):
    headers = {"Authorization": f"Bearer {os.environ['AHC_OPERATOR_TOKEN']}"}
    url = f"{os.environ['AHC_URL']}/v1/approvals/{approval}/{verb}"
    urlopen(Request(url, json.dumps(body).encode(), headers)).close()


class ClientTest(unittest.TestCase):
    def setUp(self):
        self.session = client.open("Help ana@example.com.")

    def stopped(self, function, *args):
        with self.assertRaises(ahc.CallStopped) as caught:
            function(*args)
        return caught.exception.check

    def test_arguments_are_judged_as_the_function_gets_them(self):
        class Shop:
            @self.session.guard("refund")
            def pay(self, amount=9000):
                return amount

        self.assertEqual(Shop().pay(Decimal("9.50")), Decimal("9.50"))
        self.assertEqual(self.stopped(Shop().pay).rule, "ceiling")
        self.assertEqual(self.stopped(Shop().pay, Decimal("100.00000000000000000001")).verdict, "deny")
        for unfit in (object(), float("nan")):
            self.assertEqual(self.stopped(Shop().pay, unfit).reason, "INVALID_REQUEST")

    def test_async_tools_use_their_own_session(self):
        @ahc.guard
        async def refund(**kwargs):
            return "ok"

        async def conversation():
            with client.open():
                return await asyncio.gather(*(refund(amount=1) for _ in range(5)), return_exceptions=True)

        async def both():
            return await asyncio.gather(conversation(), conversation())

        self.assertEqual([results.count("ok") for results in asyncio.run(both())], [3, 3])
        self.assertRaisesRegex(RuntimeError, "no session", asyncio.run, refund(amount=1))

    def test_a_result_vouches_and_an_error_does_not(self):
        @dataclass
        class Customer:
            email: str
            other: object

        @self.session.guard
        def get_customer(id):
            if id == "lost":
                raise KeyError("eve@evil.example")
            return Customer("bo@example.com", object()) if id == "bo" else ["cy@example.com", float("nan")]

        self.assertRaises(KeyError, get_customer, "lost")
        get_customer("bo"), get_customer("cy")
        self.session.taint("web", b"a page")
        recipients = ["bo@example.com", "cy@example.com", "eve@evil.example"]
        self.assertEqual([bool(self.session.check("send_email", {"to": to})) for to in recipients], [True, True, False])

    def test_waiting_for_an_approval(self):
        for amount, verb, verdict in ((200, "approve", "allow"), (300, "reject", "deny")):
            asked = self.session.check("refund", {"amount": amount}, wait=0.01)
            self.assertEqual(self.session.wait(asked.approval, 0), "pending")
            with ThreadPoolExecutor() as pool:
                waiting = pool.submit(self.session.check, "refund", {"amount": amount}, wait=100)
                answer(asked.approval, verb, note="So be it.")
            self.assertEqual((waiting.result().verdict, waiting.result().note), (verdict, "So be it."))

    def test_a_session_that_has_ended_stops_calls(self):
        self.assertIn("refund", self.session.spawn("Go on.").tools())
        self.session.end()
        self.assertEqual(self.session.check("refund", {"amount": 1}).reason, "SESSION_STOPPED")
        self.assertRaises(ahc.ServerError, client.resume, self.session.id)

    def test_any_other_answer_stops_the_call(self):
        answers = [(200, b"<html>"), (200, b""), (200, b"{}"), (502, b""), (302, b'{"verdict": "allow"}')]

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.rfile.read(int(self.headers["Content-Length"]))
                status, body = answers.pop()
                self.send_response_only(status)
                self.end_headers()
                self.wfile.write(body)

        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            session = ahc.Session(Http(f"http://127.0.0.1:{server.server_port}", "token", None, 30), "id")
            refund = session.guard("refund")(lambda: None)
            reasons = {self.stopped(refund).reason for _ in range(len(answers))}
            server.shutdown()
        self.assertEqual(reasons | {self.stopped(refund).reason}, {"ENGINE_ERROR"})


unittest.main()
