"""A known answer for the hybrid login. No standard has one, so this is what its peer computed."""

from dataclasses import dataclass

from opaquegen.reference.known_answers.ml_kem import ENCAPSULATION

_hex = bytes.fromhex


@dataclass(frozen=True)
class Login:
    """A login without identities or stretching. The draws are a step's random bytes, in order.

    KE1 and KE2 are not stated. They are inputs of KE3, which no other two would give.
    """

    password: bytes
    credential_id: bytes
    context: bytes
    server_keys: bytes
    record: bytes
    client_draws: bytes
    server_draws: bytes
    ke3: bytes
    session_key: bytes


# From the Rust crate opaque-ke 4.1.0-pre.2, with TripleDhKem<Ristretto255, Sha512, MlKem768>.
LOGIN = Login(
    password=b"CorrectHorseBatteryStaple",
    credential_id=b"device-0",
    context=b"OPAQUE-POC",
    server_keys=_hex(
        "ac8f468b87cb74e5045e85f63696c2529e9537f4fe4a71b6e0778d514938497d"
        "9ae370d501c7d8142fc38c0f4d3c4f360f995174a8bcedc23313c0be0213b776"
        "4c35eff7b57e1a8e7f62a1fdfddd6639f28ff11b700c53096824925808133405"
        "dc5790ea838a13135f7eaa75af6ed27fe03589da9e0ac662b7fb104aa2922c22"
    ),
    record=_hex(
        "fc502727d645d6ec2feaba791e2c62bd9ea14ecca07a735073351c331149653d"
        "74a6720affd78d0e3851daf3e0fd6c6d25061817cfb64519ec5dd4204d5fd6a9"
        "2e7dea61f3d3690dad6d9992404b8c74a2fcf66d3a70d9a14a0f91e39c4f9c33"
        "1bc00ce73d2d125c24ccc6515de3c61a0a5c04e13956ba0469c2533017bf8256"
        "047ee54e2dc0acf5a06cd3fe4b0bf524241dd7939e403bb4541b2f900d308756"
        "110c4119db3ad9aa995f0949e8f0e68a9cf5e62bcd7b91299097810cbf4a290d"
    ),
    client_draws=_hex(
        "18bb32b35d36d7223af558844fd16464777c474e03a4aa5216e148e581304c72"
        "4f0455231e798e133be9697205862186d4c1497a52ba69ae3e071c550162b3f6"
        "bd7a7e3200eb36b4a0de3222704638902c8903f90febfb8126da6ac92ec53c13"
        "bbae73c434554be651ed0ba4770daadef395b3a5dd5d1bfab647169bacdbe317"
    )
    + ENCAPSULATION.d
    + ENCAPSULATION.z,
    server_draws=_hex(
        "6c07b693ba45e33337092e86f001b127d7b6bbd7078423f88c162cbec6472e43"
        "9ab94bfccd0e0bf1f34f19aca4d158db468315edb5fe5d49c113ff54fd16222a"
        "5ea3ca2029ad02fc77e9c5082a5b0247fdcba72145cc3614c2b61c87890e203b"
    )
    + ENCAPSULATION.m,
    ke3=_hex(
        "d1899ec2a8235d311eaa3baae6d11e889b6ce59ae132beb0356e1da242773feb"
        "19ffe75f7d1c4951c9c1d5de72dd25b12e7d766cecda7397225f8d3ae35a8e14"
    ),
    session_key=_hex(
        "ef880da266680123eb5f437324285f05719a7022653ed77dd10a15e947c3b48a"
        "d0cc879cc5a929ece772985f776183a6663f5d9b31a2adc4b3e3aefcf2937663"
    ),
)
