"""Names as people and file systems give them."""

import unicodedata


def folded(text: str) -> str:
    """The form in which names are compared and searched: whatever the case, spacing or accents' encoding."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def printable(text: str) -> str:
    """The text with control characters, and bytes that were not UTF-8, replaced."""
    kept = ("\ufffd" if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)
    return unicodedata.normalize("NFC", "".join(kept))
