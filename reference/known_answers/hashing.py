"""Known answers for expand_message_xmd with SHA-512, from RFC 9380, appendix K.3."""

_hex = bytes.fromhex

XMD_DST = b"QUUX-V01-CS02-with-expander-SHA512-256"

# A message, and the uniform bytes that it expands to.
XMD = (
    (
        b"",
        _hex("6b9a7312411d92f921c6f68ca0b6380730a1a4d982c507211a90964c394179ba"),
    ),
    (
        b"abc",
        _hex("0da749f12fbe5483eb066a5f595055679b976e93abe9be6f0f6318bce7aca8dc"),
    ),
    (
        b"abc",
        _hex(
            "7f1dddd13c08b543f2e2037b14cefb255b44c83cc397c1786d975653e36a6b11"
            "bdd7732d8b38adb4a0edc26a0cef4bb45217135456e58fbca1703cd6032cb134"
            "7ee720b87972d63fbf232587043ed2901bce7f22610c0419751c065922b48843"
            "1851041310ad659e4b23520e1772ab29dcdeb2002222a363f0c2b1c972b3efe1"
        ),
    ),
)
