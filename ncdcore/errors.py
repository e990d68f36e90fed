"""Errors whose message is written for the curator."""


class CuratorError(Exception):
    """A problem that the curator can fix. The message gives the cause and the remedy."""


class UnreadableImageError(CuratorError):
    """One file cannot be decoded. The message is the reason shown in the list of skipped files."""
