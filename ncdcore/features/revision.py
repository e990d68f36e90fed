"""Which weights a backbone's name stands for on this machine."""

import hashlib
from pathlib import Path

from ncdcore.features.defaults import plain_name
from ncdcore.images.files import content_hash


def model_revision(backbone: str) -> str:
    """The hub's commit, or for a folder the checksum of its files. Empty if it is not here."""
    from huggingface_hub import try_to_load_from_cache

    name = plain_name(backbone)
    if (folder := Path(name)).is_dir():
        digests = "".join(content_hash(path) for path in sorted(folder.iterdir()) if path.is_file())
        return f"sha256:{hashlib.sha256(digests.encode()).hexdigest()}"
    if "/" not in name:
        from ncdcore.features.loading import hub_name  # Importing torch takes seconds.

        name = hub_name(name)
    found = (try_to_load_from_cache(name, f) for f in ("config.json", "open_clip_config.json"))
    return next((Path(config).parent.name for config in found if isinstance(config, str)), "")
