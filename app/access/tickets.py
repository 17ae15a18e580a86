"""The signed proof of a login that a browser keeps as a cookie."""

import hashlib
import hmac
import secrets
import unicodedata
from pathlib import Path

from itsdangerous import BadData, TimestampSigner

from db.errors import storing
from db.store import write_whole

LIFE_SECONDS = 7 * 24 * 3_600
KEY_FILE = "login.key"


class Tickets:
    """Signed with the password and a random key together. So a new password ends every login, and a
    stolen ticket is no help in guessing the password."""

    def __init__(self, password: str, key: bytes) -> None:
        self._key = key
        self._password = self._digest(password)
        self._signer = TimestampSigner(self._password, salt="login", digest_method=hashlib.sha256)
        self._revoked: set[bytes] = set()
        # Browsers share cookies between ports, and two dashboards on one machine must not log each other out.
        self.cookie = f"dflboard-{hashlib.sha256(key).hexdigest()[:8]}"

    def issue(self, guess: str) -> str | None:
        """A new ticket, if the guess is the password."""
        if not hmac.compare_digest(self._digest(guess), self._password):
            return None
        return self._signer.sign(secrets.token_hex(16)).decode()

    def is_valid(self, ticket: str) -> bool:
        return self._serial(ticket) is not None

    def revoke(self, ticket: str) -> None:
        if serial := self._serial(ticket):
            self._revoked.add(serial)

    def _serial(self, ticket: str) -> bytes | None:
        try:
            serial = self._signer.unsign(ticket, max_age=LIFE_SECONDS)
        except BadData:
            return None
        return None if serial in self._revoked else serial

    def _digest(self, password: str) -> bytes:
        """Of one length whatever the password's, and the same however a keyboard composes its accents."""
        text = unicodedata.normalize("NFC", password).encode(errors="surrogatepass")
        return hmac.digest(self._key, text, "sha256")


def stored_key(home: Path) -> bytes:
    """It is kept in the home folder so that logins outlast a restart."""
    path = home / KEY_FILE
    with storing(home):
        if not path.exists():
            write_whole(path, secrets.token_bytes(32))
            path.chmod(0o600)
        return path.read_bytes()
