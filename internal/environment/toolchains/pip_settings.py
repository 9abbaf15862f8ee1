"""Prints what "pip install" would use, with the defaults that "pip config" leaves out."""

from __future__ import annotations

import glob
import importlib.util
import json
import os
import sys
import sysconfig


def bundled_pips() -> list[str]:
    """Lists the wheels from which venv installs pip, for a Python that has none of its own."""
    folders: list[str] = [
        sysconfig.get_config_var("WHEEL_PKG_DIR") or "/usr/share/python-wheels",
        os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled"),
    ]
    return [wheel for folder in folders for wheel in glob.glob(os.path.join(folder, "pip-*.whl"))]


def settings() -> dict[str, object]:
    if importlib.util.find_spec("pip") is None:
        sys.path.extend(bundled_pips())
    from pip._internal.commands import create_command
    from pip._internal.models.index import PyPI

    options, _ = create_command("install").parse_args([])
    indexes: list[str] = [options.index_url, *options.extra_index_urls]
    return {
        "Index": options.index_url,
        "Extra": options.extra_index_urls,
        "Links": options.find_links,
        "Trusted": options.trusted_hosts,
        "NoIndex": bool(options.no_index),
        "Files": PyPI.file_storage_domain if PyPI.netloc in " ".join(indexes) else "",
    }


print(json.dumps(settings()))
