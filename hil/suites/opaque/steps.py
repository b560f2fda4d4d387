"""Single steps of a published exchange, each with `changes` to its arguments."""

from dataclasses import dataclass
from typing import Any

from opaquegen.hil.calls.script import Caller, Outputs
from opaquegen.reference.known_answers.opaque import ANONYMOUS, Exchange, ServerReply


def strings(known: ServerReply) -> dict[str, Any]:
    return {
        "context": known.context,
        "client_identity": known.client_identity,
        "server_identity": known.server_identity,
    }


def server_login_start(known: ServerReply, check: Caller, **changes: Any) -> Outputs:
    usual: dict[str, Any] = {
        "ke1": known.ke1,
        "record": known.record,
        "credential_id": known.credential_id,
        "keys": known.server_keys,
        "random": known.server_login_draws,
    }
    return check("opaque_server_login_start", **strings(known) | usual | changes)


@dataclass(frozen=True)
class Steps:
    check: Caller
    known: Exchange = ANONYMOUS

    def register_start(self, **changes: Any) -> Outputs:
        usual = {"password": self.known.password, "random": self.known.register_start_draws}
        return self._call("client_register_start", usual | changes)

    def server_register_start(self, **changes: Any) -> Outputs:
        usual = {
            "request": self.known.request,
            "credential_id": self.known.credential_id,
            "keys": self.known.server_keys,
        }
        return self._call("server_register_start", usual | changes)

    def register_finish(self, **changes: Any) -> Outputs:
        usual = {
            "response": self.known.response,
            "password": self.known.password,
            "random": self.known.register_finish_draws,
        }
        return self._call("client_register_finish", strings(self.known) | usual | changes)

    def login_start(self, **changes: Any) -> Outputs:
        usual = {"password": self.known.password, "random": self.known.client_login_draws}
        return self._call("client_login_start", usual | changes)

    def server_login_start(self, **changes: Any) -> Outputs:
        return server_login_start(self.known, self.check, **changes)

    def login_finish(self, **changes: Any) -> Outputs:
        usual = {"ke2": self.known.ke2, "password": self.known.password}
        return self._call("client_login_finish", strings(self.known) | usual | changes)

    def server_login_finish(self, **changes: Any) -> Outputs:
        return self._call("server_login_finish", {"ke3": self.known.ke3} | changes)

    def _call(self, step: str, arguments: dict[str, Any]) -> Outputs:
        return self.check(f"opaque_{step}", **arguments)
