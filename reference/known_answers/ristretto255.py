"""Known answers for ristretto255, from RFC 9496."""

_hex = bytes.fromhex

# Appendix A.1: i times the generator, by i.
MULTIPLES = {
    0: _hex("0000000000000000000000000000000000000000000000000000000000000000"),
    1: _hex("e2f2ae0a6abc4e71a884a961c500515f58e30b6aa582dd8db6a65945e08d2d76"),
    2: _hex("6a493210f7499cd17fecb510ae0cea23a110e8d5b901f8acadd3095c73a3b919"),
    3: _hex("94741f5d5d52755ece4f23f044ee27d5d1ea1e2bd196b462166b16152a9d0259"),
    7: _hex("44f53520926ec81fbd5a387845beb7df85a96a24ece18738bdcfa6a7822a176d"),
    8: _hex("903293d8f2287ebe10e2374dc1a53e0bc887e592699f02d077d5263cdd55601c"),
    14: _hex("46376b80f409b29dc2b5f6f0c52591990896e5716f41477cd30085ab7f10301e"),
    15: _hex("e0c418f7c8d9c4cdd7395b93ea124f3ad99021bb681dfc3302a9d99a2e53e64e"),
}

# Appendix A.2: up to two for each reason to refuse an encoding.
BAD_ENCODINGS = (
    # Non-canonical field encodings
    _hex("00ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"),
    _hex("ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"),
    # Negative field elements
    _hex("0100000000000000000000000000000000000000000000000000000000000000"),
    _hex("01ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"),
    # Non-square x^2
    _hex("26948d35ca62e643e26a83177332e6b6afeb9d08e4268b650f1f5bbd8d81d371"),
    _hex("4eac077a713c57b4f4397629a4145982c661f48044dd3f96427d40b147d9742f"),
    # Negative xy value
    _hex("3eb858e78f5a7254d8c9731174a94f76755fd3941c0ac93735c07ba14579630e"),
    _hex("a45fdc55c76448c049a1ab33f17023edfb2be3581e9c7aade8a6125215e04220"),
    # s = -1, which causes y = 0
    _hex("ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"),
)

# Appendix A.3: 64 uniform bytes, and the element derived from them. The last two have
# halves that are not canonical, and give the same element.
FROM_HASH = (
    (
        _hex(
            "5d1be09e3d0c82fc538112490e35701979d99e06ca3e2b5b54bffe8b4dc772c1"
            "4d98b696a1bbfb5ca32c436cc61c16563790306c79eaca7705668b47dffe5bb6"
        ),
        _hex("3066f82a1a747d45120d1740f14358531a8f04bbffe6a819f86dfe50f44a0a46"),
    ),
    (
        _hex(
            "f116b34b8f17ceb56e8732a60d913dd10cce47a6d53bee9204be8b44f6678b27"
            "0102a56902e2488c46120e9276cfe54638286b9e4b3cdb470b542d46c2068d38"
        ),
        _hex("f26e5b6f7d362d2d2a94c5d0e7602cb4773c95a2e5c31a64f133189fa76ed61b"),
    ),
    (
        _hex(
            "edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
            "1200000000000000000000000000000000000000000000000000000000000000"
        ),
        _hex("304282791023b73128d277bdcb5c7746ef2eac08dde9f2983379cb8e5ef0517f"),
    ),
    (
        _hex(
            "edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"
            "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
        ),
        _hex("304282791023b73128d277bdcb5c7746ef2eac08dde9f2983379cb8e5ef0517f"),
    ),
)
