"""CURVE key files, in the text form that other ZeroMQ programs read."""

from pathlib import Path

import zmq
from zmq.auth.certs import load_certificate
from zmq.utils import z85

from edge.atomic import write_atomically
from edge.errors import InputError

KEY_LENGTH = 40


def make_keys(stem: Path) -> tuple[Path, Path]:
    """Write a new pair as STEM.key and STEM.key_secret, and return those paths."""
    public_file, secret_file = Path(f"{stem}.key"), Path(f"{stem}.key_secret")
    for file in (public_file, secret_file):
        if file.exists():
            raise InputError(f"{file} exists; choose another name, or remove it first")
    public, secret = zmq.curve_keypair()
    text = b'curve\n    public-key = "%s"\n' % public
    write_atomically(secret_file, text + b'    secret-key = "%s"\n' % secret, mode=0o600)
    write_atomically(public_file, text)
    return public_file, secret_file


def load_public_key(path: str | Path) -> bytes:
    return _load(path)[0]


def load_key_pair(path: str | Path) -> tuple[bytes, bytes]:
    public, secret = _load(path)
    if secret is None:
        raise InputError(f"{path} holds no secret key; give the file that ends in .key_secret")
    return public, secret


def _load(path: str | Path) -> tuple[bytes, bytes | None]:
    try:
        public, secret = load_certificate(path)
        for key in (public, secret or public):
            if len(key) != KEY_LENGTH or z85.encode(z85.decode(key)) != key:
                raise ValueError
    except OSError:
        raise InputError(f"cannot open the key {path}; check its path and permissions") from None
    except Exception:  # the Z85 decoder fails in several ways, and none may show a secret
        raise InputError(f"{path} is not a key; make one with `edge-digits keys`") from None
    return public, secret
