"""The version of NCD Curator that is installed."""

from importlib.metadata import version

VERSION = version("ncd-curator")
