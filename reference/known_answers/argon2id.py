"""The known answer for Argon2id, from RFC 9106, section 5.3."""

PASSWORD, SALT, SECRET, ASSOCIATED_DATA = b"\1" * 32, b"\2" * 16, b"\3" * 8, b"\4" * 12
MEMORY_KIB, PASSES, LANES = 32, 3, 4
TAG = bytes.fromhex("0d640df58d78766c08c037a34a8b53c9d01ef0452d75b65eb52520e96b01e659")
