"""Enrols with the emulated chip and logs in: first with the right password, then a wrong one."""

import sys
from pathlib import Path

from parties import Aborted, Client, Cymric, Server

SERVER_KEY = bytes(64)  # in Tabby, the key of the tunnel in which the exchange runs


def log_in(client: Client, server: Server, random: Cymric) -> None:
    challenge = server.challenge()
    print(f"  challenge {challenge[:16].hex()}... took {server.cycles:,} modelled cycles")
    response = client.respond(challenge, SERVER_KEY, random.draw(64))
    print(f"  response  {response[:16].hex()}...")
    proof = server.finish(response)
    print(f"  proof     {proof[:16].hex()}... took {server.cycles:,} modelled cycles")
    client.finish(proof)


def main(build: Path) -> None:
    library = build / "client.so"
    server, random = Server(build / "server.elf", cycles=True), Cymric(library)
    server.seed(random.draw(64))
    verifier = Client(library, b"alice", b"example.org", b"right").enrol(salt=random.draw(16))
    server.enrol(verifier, SERVER_KEY)
    for password in ("right", "wrong"):
        print(f"With the {password} password:")
        try:
            log_in(Client(library, b"alice", b"example.org", password.encode()), server, random)
            print("  logged in")
        except Aborted as reason:
            print(f"  {reason}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
