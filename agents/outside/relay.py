"""The command that an outside agent starts as teamroom's MCP server. It joins its stdio to a socket of the engine's."""

import os
import socket
import sys
import threading
from contextlib import suppress

CHUNK = 65536


def main() -> None:
    engine = socket.socket(socket.AF_UNIX)
    engine.connect(sys.argv[1])

    def pass_on_requests() -> None:
        with suppress(OSError):
            while data := os.read(sys.stdin.fileno(), CHUNK):
                engine.sendall(data)
            engine.shutdown(socket.SHUT_WR)

    threading.Thread(target=pass_on_requests, daemon=True).start()
    with suppress(OSError):
        while data := engine.recv(CHUNK):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
