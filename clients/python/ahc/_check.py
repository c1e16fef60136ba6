from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Check:
    """The decision on one call. Run the tool only if it is `allowed`."""

    id: str
    verdict: Literal["allow", "deny", "ask", "replan", "simulate"]
    reason: str
    message: str
    action: str | None = None
    rule: str | None = None
    approval: str | None = None
    approvers: list[str] = field(default_factory=list)
    note: str | None = None
    profile: str | None = None
    cost: str | None = None
    hint: dict[str, Any] | None = None
    repeated: bool = False
    earlier: dict[str, bool] = field(default_factory=dict)
    shadow: dict[str, Any] | None = None

    @property
    def allowed(self) -> bool:
        return self.verdict == "allow"

    def __bool__(self) -> bool:
        # Otherwise `if session.check(...)` would pass every call.
        return self.allowed


def read_check(answer: dict[str, Any]) -> Check:
    return Check(**{name: value for name, value in answer.items() if name in Check.__dataclass_fields__})


class CallStopped(Exception):
    """Raised by a guarded function in place of running. Its text is fit to show the model."""

    def __init__(self, check: Check) -> None:
        super().__init__(check)
        self.check = check

    def __str__(self) -> str:
        check = self.check
        what = (
            "The call was simulated, and not run." if check.verdict == "simulate" else "The policy stopped this call."
        )
        retry = f" Try the same call again once {check.approval} is approved." if check.approval else ""
        return f"{what} {check.message}{retry}"
