"""What stands in front of a fake on a company's network: TLS under a private CA, or a SOCKS proxy. Loopback only."""

import contextlib
import select
import socket
import socketserver
import ssl
import threading
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

CHUNK = 65_536


@contextlib.contextmanager
def _relay(greet):
    """Yields its port. `greet` takes a connection, and gives the one to go on with and the port that it is for."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with contextlib.suppress(OSError):
                near, port = greet(self.request)
                with near, socket.create_connection(("127.0.0.1", port)) as far:
                    while data := (source := select.select([near, far], [], [])[0][0]).recv(CHUNK):
                        (far if source is near else near).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@contextlib.contextmanager
def socks_proxy():
    """Yields its address, and the list of the ports that it was asked for."""
    asked = []

    def greet(client):
        client.recv(CHUNK)
        client.sendall(b"\5\0")
        asked.append(port := int.from_bytes(client.recv(CHUNK)[-2:]))
        client.sendall(b"\5\0\0\1" + bytes(6))
        return client, port

    with _relay(greet) as port:
        yield f"socks5://127.0.0.1:{port}", asked


@contextlib.contextmanager
def behind_tls(url, bundle):
    """Yields the https address of `url`, and writes the certificate that must be trusted to `bundle`."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=Acme"), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem, key_file = serialization.Encoding.PEM, bundle.with_suffix(".key")
    bundle.write_bytes(certificate.public_bytes(pem))
    key_file.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(bundle, key_file)
    with _relay(lambda client: (context.wrap_socket(client, server_side=True), urlsplit(url).port)) as port:
        yield f"https://127.0.0.1:{port}"
