"""Known answers for CPace, from draft-irtf-cfrg-cpace-21."""

from dataclasses import dataclass

_hex = bytes.fromhex


@dataclass(frozen=True)
class Exchange:
    """An exchange between parties A and B, whose random bytes are ya and yb.

    The `ordered` results are for A as the initiator and B as the responder.
    """

    password: bytes
    channel_id: bytes
    session_id: bytes
    generator: bytes
    ya: bytes
    ada: bytes
    share_a: bytes
    yb: bytes
    adb: bytes
    share_b: bytes
    isk_ordered: bytes
    isk_symmetric: bytes
    sid_output_ordered: bytes
    sid_output_symmetric: bytes


# Appendix B.1.
X25519 = Exchange(
    password=b"Password",
    channel_id=_hex("0b415f696e69746961746f720b425f726573706f6e646572"),
    session_id=_hex("7e4b4791d6a8ef019b936c79fb7f2c57"),
    generator=_hex("d04bf6d41f6a289632a2e929fa29bebd51092512a7829fdde7d314b62f05a73f"),
    ya=_hex("21b4f4bd9e64ed355c3eb676a28ebedaf6d8f17bdc365995b319097153044080"),
    ada=b"ADa",
    share_a=_hex("1d13c89278cdadd826f6d8d7f887701430f8380ddc17611cdd6dc989ce0c9f32"),
    yb=_hex("848b0779ff415f0af4ea14df9dd1d3c29ac41d836c7808896c4eba19c51ac40a"),
    adb=b"ADb",
    share_b=_hex("248cccf6d5cdc3646f0ad593f9e6cef4e69d4945f8372e623512ecea32185623"),
    isk_ordered=_hex(
        "6e19b875f7a561d6b3ca3dbb9ef42ac55de3e717881018204b8922b4d5e53bb2"
        "aa82c300bea7b65d2b671da71922ddf6472301b79bc270adfa8bf413285f2263"
    ),
    isk_symmetric=_hex(
        "eef745e2f6e7ae2b1a1e53da340e777167a07fe150436648c51fb199c11f3cba"
        "bfc683a2b48e1af5881940dc398d375c95e6b4ae9948a45b8770de0656382be4"
    ),
    sid_output_ordered=_hex(
        "cbc73f62589bbc96ab6a95ec2363df621e93bc3b0cea83ba6b9571d005fa8f5d"
        "2d08f7165622777fa484c02a9e6b20a84ee2dbebae8c53be757dcfc0eebdeb5f"
    ),
    sid_output_symmetric=_hex(
        "3a504e9c7f1f7fa7314861e2c487d13f28566f3043f0ca760d22c4911aca0dd8"
        "b1f12a7ad0862eb92d08a76120140412ae6b8322e99d75cf1d20d8cfde2b40fe"
    ),
)

# Appendix B.3.
RISTRETTO255 = Exchange(
    password=b"Password",
    channel_id=_hex("0b415f696e69746961746f720b425f726573706f6e646572"),
    session_id=_hex("7e4b4791d6a8ef019b936c79fb7f2c57"),
    generator=_hex("222b6b195fe84b1652badb6f6a3ae3d24341e7306967f0b8115b40d5698c7e56"),
    ya=_hex("da3d23700a9e5699258aef94dc060dfda5ebb61f02a5ea77fad53f4ff0976d08"),
    ada=b"ADa",
    share_a=_hex("d6bac480f2c386c394efc7c47adb9925dcd2630b64f240c50f8d0eec482b9157"),
    yb=_hex("d2316b454718c35362d83d69df6320f38578ed5984651435e2949762d900b80d"),
    adb=b"ADb",
    share_b=_hex("3ea7e0b19560d7c0b0f5734f63b955286dfa8232b5ebe63324e2d9e7433f7258"),
    isk_ordered=_hex(
        "b69effbf61b51d56401c0f65601abe428de8206feaaf0e32198896dcae7b35cd"
        "2b38950a39dfd5d4a79164614c2984f7daa460b588c1e80c3fa2068af7900447"
    ),
    isk_symmetric=_hex(
        "544199d71f62f8d9a1fee55727e24fe4a45844593c2b6013c4fa3969d0e5debb"
        "2244675c0b43397cbb68d342b01fc0f98fc961469a25134de9f0f813c1a57476"
    ),
    sid_output_ordered=_hex(
        "bb1c449b35f0ea79a65c209f329a693d475e0ce2387bed9fe4b78f60b2a27c21"
        "9813fb2cfe175ef40d2222d9261e66da7d78f7c55a303b1b8611dcdfab880c47"
    ),
    sid_output_symmetric=_hex(
        "10d5941d4933497fe31b9188d690b84465e2a2d158332a7267284a071a8d0876"
        "fc5c8c329dc735d59a9f8ef6623ee23924704a2f929dd631ca981227ee82fff2"
    ),
)

# Appendix B.1: shares that must abort an exchange.
X25519_LOW_ORDER = (
    _hex("0000000000000000000000000000000000000000000000000000000000000000"),
    _hex("0100000000000000000000000000000000000000000000000000000000000000"),
    _hex("ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"),
    _hex("e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800"),
    _hex("5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157"),
    _hex("edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"),
    _hex("eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"),
)

# Appendix B.1: shares that look of low order only if bit 255 is not ignored.
X25519_NOT_LOW_ORDER = (
    _hex("daffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"),
    _hex("dbffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"),
    _hex("d9ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"),
    _hex("cdeb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b880"),
    _hex("4c9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f11d7"),
)

# Appendix B.3: shares that must abort an exchange.
RISTRETTO255_INVALID = (
    _hex("2b3c6b8c4f3800e7aef6864025b4ed79bd599117e427c41bd47d93d654b4a51c"),
    _hex("0000000000000000000000000000000000000000000000000000000000000000"),
)
