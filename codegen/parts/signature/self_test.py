"""The values of the signatures' self-tests.

A real signature would take kilobytes of flash. These were built to repeat every 45 bytes between
their start and their end, in the way of `hil/suites/signature/signing.py`. The ML-DSA keys repeat
too: each coefficient of their t1 is 0 or 1023. A test has another library verify them.
"""

from opaquegen.codegen.parts.part import SelfTest

_IN_HEX = {
    "known_ml_dsa_44_key_hash": (
        "509d98ae1b7ac11ad50c427779a6c193e62eec3b1abbf16ac2402fd38ae3dc1997bb6051dddb1307a3ce6153"
        "c5495f0a9f98a7bd7cb7c2d355c89aa3bbe0fb11"
    ),
    "ml_dsa_44_key_start": (
        "b2e042bb7fbe62455283fc1d08b690b4141a703838563f5f38ca69cb80b1a42b0000f03f0000fc0fc0ffff03"
        "00c0ffffffffffffffffff3f000000f03f00ffffff3f00000000c0ffff0300c0ff"
    ),
    "ml_dsa_44_signature_start": (
        "2e60fda57f2e9bdb9861d0d935bdfd833383dea4c0429600cfeb9a746a7d5f03019fd0d4c9784f051c0751f6"
        "580f69efc30826f46938a81026db1415ddb4b7a291ec2a08a8173644faa49aa81b"
    ),
    "known_ml_dsa_44_signature_end": (
        "1f25303233474b686f8085909ea1a9b5dee2f1f4000720292e2f374861717a7c9aa3a6aacce5fafc10232d2e"
        "3f425e5f60687b85939495a2aac5e3f30813292a3b4c616e787c8c8da6abb6c8d6e6f9fc14283c50"
    ),
    "known_ml_dsa_65_key_hash": (
        "26a1c4786d331aeb06ec13fe50a39a8753e79780143e5814d96b5bc19489f8e9e0f6da665ad9986fb847a757"
        "737b74b7723a1ecfde110a65f217d18a80e62cfe"
    ),
    "ml_dsa_65_key_start": (
        "e178e3c0bb6419b677fc716e6c17e59710f724b58e778a6548fd90a568d79f5f00fc0f0000ffffffffffffff"
        "0fc0ff000000c0ff0000f03f0000fcff3f00ffff0fc0ff00fc0fc0ffff03000000"
    ),
    "ml_dsa_65_signature_start": (
        "5508bf3b311a80cea980765123223b8c8d73419f3a00efd2154d12480e13f959a043b01f3e5fad24231c62ff"
        "f05711e8715c0902b6d0649b4e7c4a7b42a5c78ce598968a9289e7848e462d27b01216934a862cdcc3653790"
        "ae988136c6"
    ),
    "known_ml_dsa_65_signature_end": (
        "17243951648387eff23f45467476b3bbbccb0a194e808aa3abe6f304254352585d85dcdd0263727998a5b5bd"
        "d6212e4352898d939be80009121b242d36"
    ),
    "known_slh_dsa_sha2_128s_key": (
        "77f8890564b6d031412506f6fd437ff8879931776c0243d6537960eed6913508"
    ),
    "slh_dsa_sha2_128s_signature_start": (
        "81f6adc561ab85a9746b81b5efc0f90bc7ac692ae39902726bda5a1000b25c42579096b3b4255e2836f5447287"
    ),
    "known_slh_dsa_sha2_128s_signature_end": (
        "6dcb3dc863801a1080050f6dde69cba59a57e83551d826ba9bbafdcc6642a30f4c0f08e4ee21589910311d52"
        "221cd88e2b21258bee864585e133cfe45f4718d22945f2563330f0d043a90bc31127a130c7f08e39b2e18e55"
        "e316dec060f692f35f1f6121e7b9e8265607ffc0eedcbb4bce7bcb942f6c41e0bd0cb05ea26f99c8811ab465"
        "d52051691e01a8b8df2a8115bd9a6db092a22cb455a1342f1e8b2a85fb9c1d0e7872c729a7eece8759c8fd8d"
        "32695f2b7d469cb2122c32ac12fc12347bc431b93fd359427ed3282ac2bb9d1f1745096b1f9488f31e594315"
        "9ae7c3cb71cba1576b9f8b87af0b2d4034a9011e7100e702c2780cf81d3c09ed3e8b1bf2fe89b22ddb074dcc"
        "555cf72100cd416450d53bdc658d4d25c5daa0674995f19818e14e4729be20d047588d7f27e50fe118228a50"
        "a37889ce2cd63857aae71f7e86a24335122e627198bb1281fd484a3764bfd1e07974d58edcf62fc7226ad9ec"
        "7eac4cbc5c97781ab5082a6dc6299bf693f5e747a4b78422a12f793d975a1dc3d3d5bcc21391120906632e69"
        "10db290c2dd32d7a51a63f7f3d5221d142fd0dada988ab47a5000369495821d57ed21e068f22f88c3c044a64"
        "6adf019035099aa98f7e8a286a59330a2c8a26ae032950647f4349067c745fa427f199cc121bd16f61e3000b"
        "45a14a0c1405f8b249ac6b9720a0252bbc283739cc75fd4ab5aed5537114ef60f77ed9b550bf1be003887cac"
        "0c1b8279e299056d011c005979f90e84c6f80b88055a5712082d76141f44b7f6d6e899b38dccbd75d4d0b779"
        "94d7cff4bef90886135eefa49e5b35c3d4d8371bd2cfbe93f1d305a7816d73151a914390877198605cc37d6d"
        "cd59e993027f2eba757b002f5982bca7c2911f257a41df31e9a3c994900b25b826b14262608bab8de78fc2c9"
        "4c7aaa35f5a71502c487229d398b2592a9382874940d7e74441b9a60661af7d47dd7e95a3d3dcae13fadb9a9"
    ),
    "known_slh_dsa_sha2_128f_key": (
        "e112a6f022b874d9e0f8943c9f84d967a923d27e06300f6927676ae4d5b0acd0"
    ),
    "slh_dsa_sha2_128f_signature_start": (
        "ca5e08d84991da07d02d2dc24088d4e1101626c7ac91ba985b2be98101454637cc0f5b5d5e93632d070b3c01a6"
    ),
    "known_slh_dsa_sha2_128f_signature_end": (
        "1e68f28267812d5d3d965022e3dab27bd5a7b8a257757147fd8411c6b936da1b9957714ae127fc21f1f8e710"
        "e3a6d566e20729cef99499d1ff45ba9b94160e167d1b2f42ba191d41e895cfde586011c995455a26ff7c4f30"
        "3b4282091d1bf4e6382c66f545c9f7477a5c82e6c24ca09950fa762ef43b41a6e780fb609a9bbf41b04012a8"
        "2d94e2ff72e34e91653e339df6956a2487ba307d986b79e8dfd23838874cb06665383c3dee76498af42cef26"
        "f0336291e109ac893e1f5b91454085250b30263d59ade9c8322fd23d63f4ed5935142a2288fef50484ab6acb"
        "217d54c3cde3e58b90730c578d335400d38c7e3b436efeb794d712a01d3566bb4007e8c13a5e2ff736adff33"
        "12ea5fed70eb78c23421fa5e30e86ac5e0754315a85739c14fa51892fc741ffd3508c6ec527fd787fdcfe8dd"
        "4ff1b0ae02e255c1a6918b149168f9b84bbca1d28de20b2267b2681cec1d904362c0a05319f598c6c9e424b5"
        "f3a102e735689a3f0e27c4eb7b80663e305bff2ceacea70d99d72bf5bb67587718e6b80dc2b559b0df29491e"
        "1d2197f5731b6bac18ae67055764767e56562bfc91d1d546b8e2d1b30597952f4d19c437c8dbe897419370b2"
        "df75248ee5a20a2edd5126aabeedd939ea0360f089a78b32e2d3ac9f7fb9e6630da4b3a2839ac1fb6cbf6897"
        "a452aabbd15ff7aac572731a87283a0aa2c159c869a6bf14bd43aeac01fbce11b143b785fb42118d0e023d13"
        "5f8d356fbb7a8ef420312a6a064d676a0548bf496ab69063c22acd5984d98a32143e4307e93ffb0fcf760e27"
        "0ab699f4d98106f6bae1bc580d44527a88f749c3addd16e0fcec083d9f448f7491b326b5"
    ),
}


def _values() -> dict[str, bytes]:
    stored = {name: bytes.fromhex(digits) for name, digits in _IN_HEX.items()}
    return {"message": b"self-test", "context": b"opaquegen"} | stored


SELF_TEST = SelfTest(
    "Each verifier accepts a signature, and refuses it for another message.",
    _values,
    names=("ml_dsa_44", "ml_dsa_65", "slh_dsa_sha2_128s", "slh_dsa_sha2_128f"),
)
