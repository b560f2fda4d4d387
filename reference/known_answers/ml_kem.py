"""Known answers for ML-KEM-768. A long value is stated by its SHA3-256 digest."""

from dataclasses import dataclass

_hex = bytes.fromhex


@dataclass(frozen=True)
class KeyPair:
    d: bytes
    z: bytes
    public_key_digest: bytes
    private_key_digest: bytes


@dataclass(frozen=True)
class Encapsulation:
    """To the key pair that `d` and `z` give."""

    d: bytes
    z: bytes
    m: bytes
    ciphertext_digest: bytes
    secret: bytes
    rejection: bytes
    """What decapsulation gives if the lowest bit of the ciphertext's first byte is flipped."""


# NIST's ACVP sample vectors, ML-KEM-keyGen-FIPS203, test case 26.
KEY_PAIR = KeyPair(
    d=_hex("e34a701c4c87582f42264ee422d3c684d97611f2523efe0c998af05056d693dc"),
    z=_hex("a85768f3486bd32a01bf9a8f21ea938e648eae4e5448c34c3eb88820b159eedd"),
    public_key_digest=_hex("e29020839d052fa372585627f8b59ee312ae414c979d825f06a6929a79625718"),
    private_key_digest=_hex("a4e8ba80bb7a745e936d47784c07ffa6a314caf5a8deb4648c5c2d6ae930ebcd"),
)

# NIST's encapsulations start from whole keys. This one, which starts from seeds, was made by the
# Rust crate ml-kem 0.3.8, in a login of opaque-ke 4.1.0-pre.2. The rejection is from the Python
# package cryptography 51.0.1.
ENCAPSULATION = Encapsulation(
    d=_hex("d8a912150b73c5a8569b7b3def1c3dfb7027bc16c4495ece90f8b8200ea8bb99"),
    z=_hex("f8e751d90f2d38706afae93f39961df1b65346129e86156206e9b9be1e764207"),
    m=_hex("db405057a17b5789e14b538964d36bc726dc80ec09c312e25b2ab75fe8cf4178"),
    ciphertext_digest=_hex("e936746449ed3bda51ed4456b89a1e9d0bca1802684ce1d2e319b05521856581"),
    secret=_hex("7be0042f84e9358d7dd6779b623934d1cdee44cb2eee80fb974a51b16ab6648f"),
    rejection=_hex("d0357b5523218540b3ac9dbdd0406f93e76eb64fb185f86d3e3a31f08f585575"),
)
