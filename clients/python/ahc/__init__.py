"""A client of `ahc serve`, which decides an agent's tool calls by a policy."""

from ._check import CallStopped, Check
from ._http import ServerError
from ._session import Client, Session, guard

__all__ = ["CallStopped", "Check", "Client", "ServerError", "Session", "guard"]
