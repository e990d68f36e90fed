import errno
import socket

import pytest

from ncdcore import CuratorError
from ncdcore.cli import launcher


def test_a_port_that_windows_has_reserved_is_passed_over(monkeypatch):
    def create_server(address):
        if address[1] < 8550:
            raise OSError(errno.EACCES, "An attempt was made to access a socket in a way forbidden")
        return socket.socket()

    monkeypatch.setattr(socket, "create_server", create_server)
    assert launcher._free_port("127.0.0.1", None) == 8550
    with pytest.raises(CuratorError, match="Port 8501 is taken or reserved"):
        launcher._free_port("127.0.0.1", 8501)


@pytest.mark.parametrize("url", ["", "lab.example.org/a", "http://", "http://[", "http://a/?b=1"])
def test_a_public_address_must_be_whole(url):
    with pytest.raises(CuratorError, match="no address for --url"):
        launcher.launch(None, "127.0.0.1", None, False, public=url)
