"""Turns a server of OPAQUE's script into one that asks a key holder."""

from typing import Any

from opaquegen.hil.calls.script import Caller, Outputs

_REPLACED = ("opaque_server_register_start", "opaque_server_login_start")


def keyless(server: Caller) -> Caller:
    """A party that gives the keys to both callbacks, except one that the call sets itself."""

    def call(operation: str, /, **arguments: Any) -> Outputs:
        if operation not in _REPLACED:
            return server(operation, **arguments)
        keys = arguments.pop("keys")
        holder = {"oprf_key": keys, "diffie_hellman": keys, "public_key": keys[96:]}
        return server(operation.replace("opaque", "keyless"), **holder | arguments)

    return call
