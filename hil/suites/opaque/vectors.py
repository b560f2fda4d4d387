"""An entry of the CFRG's vectors for OPAQUE (RFC 9807)."""

from dataclasses import asdict
from functools import partial

from opaquegen.hil.kit.case import Case, Check, Origin
from opaquegen.hil.kit.document import Node, Unsupported, quoted
from opaquegen.hil.suites.opaque import oprf_vectors
from opaquegen.hil.suites.opaque.cases import check_exchange, check_server_reply
from opaquegen.reference import opaque
from opaquegen.reference.envelope import ENVELOPE_SIZE
from opaquegen.reference.hashing import i2osp, with_length
from opaquegen.reference.known_answers.opaque import Exchange, ServerReply

# For each field of a config: the name in our suite, and then those in other suites. A name that is
# not here is an error, so that a misspelt entry cannot pass as one to skip.
_NAMES = {
    "Group": (
        "ristretto255",
        *("curve25519", "decaf448", "P-256", "P-384", "P-521"),
        *("P256_XMD:SHA-256_SSWU_RO_", "P384_XMD:SHA-384_SSWU_RO_", "P521_XMD:SHA-512_SSWU_RO_"),
    ),
    "OPRF": oprf_vectors.IDENTIFIERS,
    "Name": ("3DH", "HMQV", "SIGMA-I"),
    "Hash": ("SHA512", "SHA256", "SHA384", "SHAKE256"),
    "KDF": ("HKDF-SHA512", "HKDF-SHA256", "HKDF-SHA384"),
    "MAC": ("HMAC-SHA512", "HMAC-SHA256", "HMAC-SHA384"),
    "KSF": ("Identity", "Argon2id", "scrypt"),
}
_SIZES = {"Nh": 64, "Nm": 64, "Nx": 64, "Nok": 32, "Npk": 32, "Nsk": 32}
_SERVER_INPUTS = (
    *("client_identity", "server_identity", "credential_identifier"),
    *("oprf_seed", "server_private_key", "server_public_key"),
    *("masking_nonce", "server_nonce", "server_keyshare_seed"),
)
_INTERMEDIATE_SIZES = {
    "client_public_key": 32,
    "masking_key": 64,
    "envelope": ENVELOPE_SIZE,
    "oprf_key": 32,
    "randomized_password": 64,
    "auth_key": 64,
    "handshake_secret": 64,
    "server_mac_key": 64,
    "client_mac_key": 64,
}


def cases(entry: Node) -> list[Case]:
    entry.allow_only("config", "inputs", "intermediates", "outputs")
    _check_suite(entry["config"])
    if entry["config"]["Fake"].choice(("True", "False")) == "True":
        return [Case(entry.place, Origin.KNOWN, partial(check_server_reply, _fake(entry)))]
    exchange, intermediates = _exchange(entry), _intermediates(entry)

    def script(check: Check) -> None:
        check_exchange(exchange, check)
        if intermediates:
            _check_intermediates(exchange, intermediates, check)

    return [Case(entry.place, Origin.KNOWN, script)]


def _check_suite(config: Node) -> None:
    config.allow_only(*_NAMES, *_SIZES, "Context", "Fake")
    theirs = {field: config[field].choice(names) for field, names in _NAMES.items()}
    for field, (ours, *_) in _NAMES.items():
        if theirs[field] != ours:
            raise Unsupported(f"another OPAQUE suite, whose {field} is {quoted(theirs[field])}")
    for field, size in _SIZES.items():
        if config.has(field) and config[field].value not in (size, str(size)):
            raise config[field].error(f"must be {size} in this suite")


def _joined(fields: Node, **sizes: int) -> bytes:
    return b"".join(fields[name].hex(size) for name, size in sizes.items())


def _server_reply(entry: Node, record: bytes, ke1: Node) -> ServerReply:
    inputs = entry["inputs"]

    def identity(name: str) -> bytes:
        return inputs[name].hex() if inputs.has(name) else b""

    return ServerReply(
        context=entry["config"]["Context"].hex(),
        client_identity=identity("client_identity"),
        server_identity=identity("server_identity"),
        credential_id=inputs["credential_identifier"].hex(),
        server_keys=_joined(inputs, oprf_seed=64, server_private_key=32, server_public_key=32),
        server_login_draws=_joined(
            inputs, masking_nonce=32, server_nonce=32, server_keyshare_seed=32
        ),
        record=record,
        ke1=ke1.hex(opaque.KE1_SIZE),
        ke2=entry["outputs"]["KE2"].hex(opaque.KE2_SIZE),
    )


def _fake(entry: Node) -> ServerReply:
    inputs = entry["inputs"]
    # The server never sees the two secrets of the client that sent KE1.
    unused = ("client_private_key", "client_keyshare_seed")
    inputs.allow_only(*_SERVER_INPUTS, "client_public_key", "masking_key", "KE1", *unused)
    entry["outputs"].allow_only("KE2")
    if entry.has("intermediates"):
        entry["intermediates"].allow_only()
    record = _joined(inputs, client_public_key=32, masking_key=64) + bytes(ENVELOPE_SIZE)
    return _server_reply(entry, record, inputs["KE1"])


def _exchange(entry: Node) -> Exchange:
    inputs, outputs = entry["inputs"], entry["outputs"]
    inputs.allow_only(
        *_SERVER_INPUTS,
        *("password", "blind_registration", "envelope_nonce"),
        *("blind_login", "client_nonce", "client_keyshare_seed"),
    )
    outputs.allow_only(
        *("registration_request", "registration_response", "registration_upload"),
        *("KE1", "KE2", "KE3", "session_key", "export_key"),
    )
    record = outputs["registration_upload"].hex(opaque.RECORD_SIZE)
    login_blind = inputs["blind_login"].hex(32) + bytes(32)
    return Exchange(
        **asdict(_server_reply(entry, record, outputs["KE1"])),
        password=inputs["password"].hex(),
        register_start_draws=inputs["blind_registration"].hex(32) + bytes(32),
        register_finish_draws=inputs["envelope_nonce"].hex(32),
        client_login_draws=login_blind + _joined(inputs, client_nonce=32, client_keyshare_seed=32),
        request=outputs["registration_request"].hex(opaque.REQUEST_SIZE),
        response=outputs["registration_response"].hex(opaque.RESPONSE_SIZE),
        ke3=outputs["KE3"].hex(opaque.KE3_SIZE),
        session_key=outputs["session_key"].hex(opaque.KEY_SIZE),
        export_key=outputs["export_key"].hex(opaque.KEY_SIZE),
    )


def _intermediates(entry: Node) -> dict[str, bytes]:
    """An entry that gives any intermediate value must give them all."""
    if not entry.has("intermediates") or entry["intermediates"].value == {}:
        return {}
    given = entry["intermediates"]
    given.allow_only(*_INTERMEDIATE_SIZES)
    return {name: given[name].hex(size) for name, size in _INTERMEDIATE_SIZES.items()}


def _check_intermediates(known: Exchange, values: dict[str, bytes], check: Check) -> None:
    """The library never outputs these values, so they are checked indirectly.

    Each is part of an output, or the device derives an output or another such value from it.
    """

    def expands(key: str, info: bytes, expected: bytes) -> None:
        check("hkdf_expand", size=64, key=values[key], info=info, published={"out": expected})

    evaluated = {"out": known.response[:32]}
    check("ristretto255_mul", scalar=values["oprf_key"], element=known.request, published=evaluated)
    started = check(
        "opaque_client_register_start", password=known.password, random=known.register_start_draws
    )
    check(
        "opaque_client_register_finish",
        state=started["state"],
        response=known.response,
        password=known.password,
        random=known.register_finish_draws,
        client_identity=known.client_identity,
        server_identity=known.server_identity,
        published={
            "record@0": values["client_public_key"],
            "record@32": values["masking_key"],
            "record@96": values["envelope"],
        },
    )
    expands("randomized_password", b"MaskingKey", values["masking_key"])
    expands("randomized_password", known.register_finish_draws + b"AuthKey", values["auth_key"])
    for label, key in ((b"ServerMAC", "server_mac_key"), (b"ClientMAC", "client_mac_key")):
        info = i2osp(64, 2) + with_length(b"OPAQUE-" + label, 1) + with_length(b"", 1)
        expands("handshake_secret", info, values[key])
