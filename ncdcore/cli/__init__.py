"""The `ncd` command."""


def main() -> None:
    """The entry point that installed `ncd` scripts call."""
    from ncdcore.cli import commands

    commands.main()
