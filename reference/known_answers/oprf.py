"""A known answer for the base OPRF on ristretto255-SHA512, from RFC 9497, appendix A.1.1."""

_hex = bytes.fromhex

SEED = _hex("a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3a3")
KEY_INFO = b"test key"
PRIVATE_KEY = _hex("5ebcea5ee37023ccb9fc2d2019f9d7737be85591ae8652ffa9ef0f4d37063b0e")
INPUT = b"ZZZZZZZZZZZZZZZZZ"
BLIND = _hex("64d37aed22a27f5191de1c1d69fadb899d8862b58eb4220029e036ec4c1f6706")
BLINDED_ELEMENT = _hex("da27ef466870f5f15296299850aa088629945a17d1f5b7f5ff043f76b3c06418")
EVALUATED_ELEMENT = _hex("b4cbf5a4f1eeda5a63ce7b77c7d23f461db3fcab0dd28e4e17cecb5c90d02c25")
OUTPUT = _hex(
    "f4a74c9c592497375e796aa837e907b1a045d34306a749db9f34221f7e750cb4"
    "f2a6413a6bf6fa5e19ba6348eb673934a722a7ede2e7621306d18951e7cf2c73"
)
