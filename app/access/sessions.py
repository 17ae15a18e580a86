"""Login sessions. The browser keeps a signed token in a cookie, and the server records only logouts."""

import hashlib
import hmac
import logging
import secrets
import time
import unicodedata
from pathlib import Path

from itsdangerous import BadData, TimestampSigner

from db.errors import storage_errors

SESSION_SECONDS = 7 * 24 * 3_600
KEY_FILE = "login.key"
_KEY_BYTES = 32
log = logging.getLogger(__name__)


class Sessions:
    """Issues, checks and revokes login tokens, which are signed with the password and a random key together.

    So a new password ends every session, and a stolen token is no help in guessing the password.
    """

    def __init__(self, password: str, home: Path) -> None:
        self._key = _stored_key(home)
        self._password = self._digest(password)
        self._signer = TimestampSigner(self._password, salt="login", digest_method=hashlib.sha256)
        self._logouts = home / "logouts"  # an empty file for each revoked token, named by its session id
        self._revoked: set[str] = set()  # the same in memory, in case the disk is full
        # Browsers share cookies between ports, and two dashboards on one machine must not log each other out.
        self.cookie = f"dflboard-{hashlib.sha256(self._key).hexdigest()[:8]}"

    def issue(self, guess: str) -> str | None:
        """Return a new token if the guess is the password, and otherwise None."""
        if not hmac.compare_digest(self._digest(guess), self._password):
            return None
        return self._signer.sign(secrets.token_hex(16)).decode()

    def is_valid(self, token: str) -> bool:
        return self._session_id(token) is not None

    def revoke(self, token: str) -> None:
        """Refuse this token from now on, also after a restart."""
        if (session_id := self._session_id(token)) is None:
            return
        self._revoked.add(session_id)
        try:
            self._logouts.mkdir(exist_ok=True)
            (self._logouts / session_id).touch()
            for logout in self._logouts.iterdir():
                if logout.stat().st_mtime < time.time() - SESSION_SECONDS:  # its token has expired by now
                    logout.unlink()
        except OSError as error:
            log.warning("A logout may not outlast a restart. %s: %s.", self._logouts, error.strerror)

    def _session_id(self, token: str) -> str | None:
        try:
            session_id = self._signer.unsign(token, max_age=SESSION_SECONDS).decode()
        except BadData:
            return None
        return None if session_id in self._revoked or (self._logouts / session_id).exists() else session_id

    def _digest(self, password: str) -> bytes:
        """Return a password's HMAC under the stored key.

        The text is normalised first, so an accented letter counts the same whether it is one character or two.
        """
        text = unicodedata.normalize("NFC", password).encode(errors="surrogatepass")
        return hmac.digest(self._key, text, "sha256")


def _stored_key(home: Path) -> bytes:
    """Read the signing key, or make one if it is absent or damaged.

    It is in the home folder, so logins outlast a restart.
    """
    path = home / KEY_FILE
    with storage_errors(home):
        if not path.exists() or path.stat().st_size != _KEY_BYTES:
            home.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
            path.write_bytes(secrets.token_bytes(_KEY_BYTES))
        return path.read_bytes()
