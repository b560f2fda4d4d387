"""opaque-ke-py and @serenity-kit/opaque, as parties for `support.parties`."""

import base64
import json

import opaque_ke_py

from support.parties import Costs, Refused, refusing


class OpaqueKe:
    """opaque-ke-py. It takes no identities, and its costs are fixed."""

    default_costs = Costs(19456, 2, 1)

    def server_keygen(self):
        return opaque_ke_py.server_setup().to_bytes()

    def client_register_start(self, account):
        start = opaque_ke_py.client_registration_start(account.password.encode())
        return start.get_state(), start.get_message()

    def server_register_start(self, request, keys, account):
        setup = opaque_ke_py.ServerSetupData.from_bytes(keys)
        start = opaque_ke_py.server_registration_start(setup, request, account.name.encode())
        return start.get_message()

    def client_register_finish(self, state, response, account):
        finish = opaque_ke_py.client_registration_finish(account.password.encode(), state, response)
        return finish.get_message(), finish.get_export_key()

    def server_register_finish(self, record):
        return opaque_ke_py.server_registration_finish(record).get_password_file()

    def client_login_start(self, account):
        start = opaque_ke_py.client_login_start(account.password.encode())
        return start.get_state(), start.get_message()

    def server_login_start(self, ke1, record, keys, account):
        setup = opaque_ke_py.ServerSetupData.from_bytes(keys)
        start = opaque_ke_py.server_login_start(setup, record, ke1, account.name.encode())
        return start.get_state(), start.get_message()

    @refusing(ValueError)
    def client_login_finish(self, state, ke2, account):
        finish = opaque_ke_py.client_login_finish(account.password.encode(), state, ke2)
        return finish.get_message(), finish.get_session_key(), finish.get_export_key()

    @refusing(ValueError)
    def server_login_finish(self, state, ke3):
        return opaque_ke_py.server_login_finish(state, ke3).get_session_key()


def _to_base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def _from_base64url(text):
    return base64.urlsafe_b64decode(text + "==")


class Serenity:
    """@serenity-kit/opaque, in a Node.js process that runs `bridge.mjs`."""

    default_costs = Costs(65536, 3, 4)

    def __init__(self, process):
        self._process = process

    def _call(self, function, *outputs, **parameters):
        request = json.dumps([*function.split("."), parameters], default=_to_base64url)
        print(request, file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline())
        if "result" not in reply:
            raise Refused from RuntimeError(reply.get("error", "it returned undefined"))
        values = [reply["result"][name] for name in outputs] or [reply["result"]]
        return [_from_base64url(value) for value in values]

    def _settings(self, account):
        identities = {"client": account.client_identity, "server": account.server_identity}
        settings = {"identifiers": {side: name for side, name in identities.items() if name}}
        if account.costs:
            custom = dict(zip(("memory", "iterations", "parallelism"), account.costs, strict=True))
            settings["keyStretching"] = {"argon2id-custom": custom}
        return settings

    def server_keygen(self):
        return self._call("server.createSetup")[0]

    def client_register_start(self, account):
        outputs = "clientRegistrationState", "registrationRequest"
        return self._call("client.startRegistration", *outputs, password=account.password)

    def server_register_start(self, request, keys, account):
        return self._call(
            "server.createRegistrationResponse",
            "registrationResponse",
            serverSetup=keys,
            userIdentifier=account.name,
            registrationRequest=request,
        )[0]

    def client_register_finish(self, state, response, account):
        return self._call(
            "client.finishRegistration",
            *("registrationRecord", "exportKey"),
            clientRegistrationState=state,
            registrationResponse=response,
            password=account.password,
            **self._settings(account),
        )

    def server_register_finish(self, record):
        return record

    def client_login_start(self, account):
        outputs = "clientLoginState", "startLoginRequest"
        return self._call("client.startLogin", *outputs, password=account.password)

    def server_login_start(self, ke1, record, keys, account):
        return self._call(
            "server.startLogin",
            *("serverLoginState", "loginResponse"),
            serverSetup=keys,
            registrationRecord=record,
            startLoginRequest=ke1,
            userIdentifier=account.name,
            identifiers=self._settings(account)["identifiers"],
        )

    def client_login_finish(self, state, ke2, account):
        return self._call(
            "client.finishLogin",
            *("finishLoginRequest", "sessionKey", "exportKey"),
            clientLoginState=state,
            loginResponse=ke2,
            password=account.password,
            **self._settings(account),
        )

    def server_login_finish(self, state, ke3):
        given = {"serverLoginState": state, "finishLoginRequest": ke3}
        return self._call("server.finishLogin", "sessionKey", **given)[0]
