"""Start the app. This is the only place in the package that knows of Streamlit."""

import os
import socket
import sys
import threading
import time
import webbrowser
from pathlib import Path

from ncdcore.errors import CuratorError
from ncdcore.locations import APP_FOLDER

ADDRESS = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)


def launch(project: Path | None, port: int | None, browser: bool) -> None:
    """Serve until interrupted. Other settings are in `.streamlit/config.toml`, beside the app."""
    from streamlit.web import cli

    free = next(filter(_is_free, [port] if port else USUAL_PORTS), None)
    if free is None:
        raise CuratorError(f"Port {port or USUAL_PORTS[0]} is taken. Choose another with --port.")
    if project:
        os.environ["NCD_PROJECT"] = str(project)
    if browser:
        threading.Thread(target=_open_when_ready, args=(free,), daemon=True).start()
    flags = [f"--server.port={free}", f"--server.address={ADDRESS}", "--server.headless=true"]
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py"), *flags]
    cli.main()


def _is_free(port: int) -> bool:
    try:
        socket.create_server((ADDRESS, port)).close()
    except OSError:
        return False
    return True


def _open_when_ready(port: int) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((ADDRESS, port)) == 0:
                break
        time.sleep(0.2)
    webbrowser.open(f"http://{ADDRESS}:{port}")
