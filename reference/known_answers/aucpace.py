"""Known answers for AuCPace, from the appendix of draft-haase-aucpace-09.

The draft prints integers; these are their little-endian bytes. It has no vector for a session, and
what it prints as X is XW.
"""

_hex = bytes.fromhex

# Inverse X25519: a scalar r, U = X25519(r, Z), and Z.
INVERSE = (
    _hex("2344bd21429f6c49fc34f26a49077855ff4e4d4627292cd5dbec9064550ba7e8"),
    _hex("eb3ccc9ac5592adc69d3faaa78e1ea3ace6dad63091965cad0600a41b377633e"),
    _hex("41d84c2a230a20078026c761a7222859385d6cc22a9080dbccff9261be89715d"),
)

# The strong salt.
USERNAME = b"username"
PASSWORD = b"password"
Z = _hex("4b7f536b8216890fbbbbdf16c514ac536b04f6bc89c727b5434a6d4c1e68013c")
Q = _hex("2e96772232487fb3a058d58f2c310023e07e4017c94d56cc5fae4b54b44605f4")
SALT = _hex("509a3a7c0fa3c0d6fe7f333fd13f73906b4529c1094c4a4de158d9ca19284177")
R = _hex("a882f0ac848b0b6b4ca7b42bfa1d266afd0ddeba9204ae57a984a69376d59816")
U = _hex("77a98673a9eb77141266169701577008d860303216832f12a674d9fb58a0f20a")
UQ = _hex("b56c0ee72b7aa76055f6959d648776fe1bfaf8e057c0de7a5b0b54ffda700261")

# The verifier. The hash w is scrypt(PASSWORD + USERNAME, SALT) with N = 2^15, r = 8 and p = 1.
PASSWORD_HASH = _hex("f2b54e7325a1a4fdc88a7899cfe68aee41ebda4145ba93480bc295c84a0832d8")
W = _hex("578f95dfec905e1a27c8ed833b25fc2729e57d7d342be7a8c3e90fc7cf1f5112")
SERVER_SCALAR = _hex("a4abd4448c49562d828115d13a1fccea927f52b4d5459297f8b43e42da89238b")
XW = _hex("d7af8226e687dbb2136b7a53589f27448f1136c00c2ed8fbc9b1d38916ae973e")
