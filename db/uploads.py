"""A stored study's files, as the engine reads them."""

from core.tables import Files
from db.store import check_upload


class Uploads(Files):
    """Reads stored files. Each is checked against the hash in its name, so that a damaged one is never used."""

    def read(self, name: str) -> bytes:
        if self.folder and name not in self.contents:
            check_upload(self.folder / name)
        return super().read(name)
