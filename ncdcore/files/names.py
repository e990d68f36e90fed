"""Names that are safe, and distinct, on Linux, macOS and Windows."""

import re
import unicodedata
from collections import Counter

MAX_BYTES = 120  # Leaves room for a number and a suffix under the usual limit of 255.
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)|__MACOSX$", re.IGNORECASE)


def safe_name(text: str) -> str:
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", unicodedata.normalize("NFC", text))
    name = name.encode()[:MAX_BYTES].decode(errors="ignore")
    name = re.sub(r"^[. ]|[. ]$", "_", name) or "_"
    return f"_{name}" if _RESERVED.match(name) else name


class FolderNames:
    """Hands out the names of one folder."""

    def __init__(self, *reserved: str) -> None:
        self._taken = {name.casefold() for name in reserved}
        self._uses: Counter[str] = Counter()

    def claim(self, text: str, suffix: str = "") -> str:
        stem = safe_name(text)
        name = stem + suffix
        while name.casefold() in self._taken:
            self._uses[stem] += 1
            name = f"{stem}-{self._uses[stem] + 1}{suffix}"
        self._taken.add(name.casefold())
        return name
