"""opaque-ke-py and @serenity-kit/opaque, behind the C library's names for steps and arguments."""

import base64
import json

import opaque_ke_py

from support.parties import Costs, Party, Refused


class Peer(Party):
    """Each step is a method. It ignores the arguments that the library has no use for."""

    def __call__(self, operation, /, **arguments):
        return getattr(self, operation.removeprefix("opaque_"))(**arguments)


class OpaqueKe(Peer):
    """opaque-ke-py. It takes no identities, and its costs are fixed."""

    default_costs = Costs(19456, 2, 1)

    def server_keygen(self, **_):
        return {"keys": opaque_ke_py.server_setup().to_bytes()}

    def client_register_start(self, password, **_):
        start = opaque_ke_py.client_registration_start(password)
        return {"state": start.get_state(), "request": start.get_message()}

    def server_register_start(self, request, credential_id, keys):
        setup = opaque_ke_py.ServerSetupData.from_bytes(keys)
        start = opaque_ke_py.server_registration_start(setup, request, credential_id)
        return {"response": start.get_message()}

    def client_register_finish(self, state, response, password, **_):
        finish = opaque_ke_py.client_registration_finish(password, state, response)
        return {"record": finish.get_message(), "export_key": finish.get_export_key()}

    def server_register_finish(self, record):
        assert opaque_ke_py.server_registration_finish(record).get_password_file() == record
        return {}

    def client_login_start(self, password, **_):
        start = opaque_ke_py.client_login_start(password)
        return {"state": start.get_state(), "ke1": start.get_message()}

    def server_login_start(self, ke1, record, credential_id, keys, **_):
        setup = opaque_ke_py.ServerSetupData.from_bytes(keys)
        start = opaque_ke_py.server_login_start(setup, record, ke1, credential_id)
        return {"state": start.get_state(), "ke2": start.get_message()}

    def client_login_finish(self, state, ke2, password, **_):
        try:
            finish = opaque_ke_py.client_login_finish(password, state, ke2)
        except ValueError as error:
            raise Refused from error
        keys = {"session_key": finish.get_session_key(), "export_key": finish.get_export_key()}
        return {"ke3": finish.get_message(), **keys}

    def server_login_finish(self, state, ke3):
        try:
            return {"session_key": opaque_ke_py.server_login_finish(state, ke3).get_session_key()}
        except ValueError as error:
            raise Refused from error


def _to_base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def _from_base64url(text):
    return base64.urlsafe_b64decode(text + "==")


def _serenity_settings(client_identity, server_identity, stretch=None, **_):
    identities = {"client": client_identity.decode(), "server": server_identity.decode()}
    settings = {"identifiers": {side: name for side, name in identities.items() if name}}
    if stretch:
        custom = dict(zip(("memory", "iterations", "parallelism"), stretch, strict=True))
        settings["keyStretching"] = {"argon2id-custom": custom}
    return settings


class Serenity(Peer):
    """@serenity-kit/opaque, in a Node.js process that runs `bridge.mjs`."""

    default_costs = Costs(65536, 3, 4)

    def __init__(self, process):
        self._process = process

    def _ask(self, function, **parameters):
        request = json.dumps([*function.split("."), parameters], default=_to_base64url)
        print(request, file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline())
        if "result" not in reply:
            raise Refused from RuntimeError(reply.get("error", "it returned undefined"))
        return reply["result"]

    def _step(self, function, outputs, **parameters):
        """`outputs` maps our name for each output to the library's."""
        result = self._ask(function, **parameters)
        return {ours: _from_base64url(result[theirs]) for ours, theirs in outputs.items()}

    def server_keygen(self, **_):
        return {"keys": _from_base64url(self._ask("server.createSetup"))}

    def client_register_start(self, password, **_):
        outputs = {"state": "clientRegistrationState", "request": "registrationRequest"}
        return self._step("client.startRegistration", outputs, password=password.decode())

    def server_register_start(self, request, credential_id, keys):
        return self._step(
            "server.createRegistrationResponse",
            {"response": "registrationResponse"},
            serverSetup=keys,
            userIdentifier=credential_id.decode(),
            registrationRequest=request,
        )

    def client_register_finish(self, state, response, password, **config):
        return self._step(
            "client.finishRegistration",
            {"record": "registrationRecord", "export_key": "exportKey"},
            clientRegistrationState=state,
            registrationResponse=response,
            password=password.decode(),
            **_serenity_settings(**config),
        )

    def server_register_finish(self, record):
        return {}

    def client_login_start(self, password, **_):
        outputs = {"state": "clientLoginState", "ke1": "startLoginRequest"}
        return self._step("client.startLogin", outputs, password=password.decode())

    def server_login_start(self, ke1, record, credential_id, keys, **config):
        return self._step(
            "server.startLogin",
            {"state": "serverLoginState", "ke2": "loginResponse"},
            serverSetup=keys,
            registrationRecord=record,
            startLoginRequest=ke1,
            userIdentifier=credential_id.decode(),
            **_serenity_settings(**config),
        )

    def client_login_finish(self, state, ke2, password, **config):
        return self._step(
            "client.finishLogin",
            {"ke3": "finishLoginRequest", "session_key": "sessionKey", "export_key": "exportKey"},
            clientLoginState=state,
            loginResponse=ke2,
            password=password.decode(),
            **_serenity_settings(**config),
        )

    def server_login_finish(self, state, ke3):
        given = {"serverLoginState": state, "finishLoginRequest": ke3}
        return self._step("server.finishLogin", {"session_key": "sessionKey"}, **given)
