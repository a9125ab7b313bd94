"""Which paths a snapshot may hold."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from toprope.store.home import home
from toprope.store.snapshots import git

_CREDENTIALS = re.compile(
    r"(?i)/(?:\.(?:ssh|aws|azure|gnupg|kube|oci|password-store|electrum|netrc|git-credentials|pgpass|vault-token)"
    r"|\.docker/config\.json|\.config/(?:gcloud|gh|hub|op|doctl|rclone|solana|sops|glab-cli)|\.terraform\.d"
    r"|\.claude/\.credentials\.json|\.(?:codex|hermes)/auth\.json|\.openclaw/credentials|\.gemini/oauth_creds\.json"
    r"|\.local/share/(?:keyrings|opencode/auth\.json)|library/(?:keychains|cookies))(?:/|$)"
    r"|^(?:/private)?/(?:etc/(?:g?shadow|ssh|ssl/private)|run/secrets)"
)
_CREDENTIALS_AT_HOME = re.compile(
    r"(?i)/(?:\.(?:npmrc|pypirc|my\.cnf|s3cfg|boto|databrickscfg|docker|mozilla|gem/credentials|cargo/credentials[^/]*)"
    r"|\.m2/settings\.xml|\.cache/huggingface/token|\.config/(?:google-chrome|chromium|bravesoftware|github-copilot)"
    r"|library/application support/(?:google/chrome|firefox|bravesoftware))(?:/|$)"
)
_NO_FILES = re.compile(r"/(?:proc|sys|dev(?!/shm))(?:/|$)")
_TOO_WIDE = re.compile(r"(?:/private)?(?:/(?:tmp|var|var/tmp|usr|etc|home|Users|mnt|media|Volumes))?/?")
_ALWAYS_REBUILT = re.compile(
    r"node_modules|bower_components|__pycache__|DerivedData|\.(?:mypy|pytest|ruff)_cache|\.parcel-cache"
    r"|\.(?:venv|tox|nox|next|nuxt|svelte-kit|turbo|gradle|terraform|hypothesis|dart_tool|pnpm-store)"
)
_OFTEN_REBUILT = re.compile(
    r"_?build|dist|out|target|obj|vendor|Pods|coverage|htmlcov|_site|\.?cache|venv|.*\.egg-info"
)
_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG")


def under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def located(path: str) -> str:
    """The path with links resolved, but for its last part, which may itself be a link to keep."""
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)


class Reach:
    def __init__(self, exclude: list[str], user_home: str = "") -> None:
        self._exclude = exclude
        self._homes = {os.path.realpath(each) for each in (user_home, Path.home()) if each} - {"/"}
        self._own = os.path.realpath(home())

    def project_of(self, folder: str) -> str:
        """The top of the folder's repository, or else the folder. A repository of dotfiles is nobody's project."""
        folder = os.path.realpath(folder)
        root = git.root_of(folder)
        return root if root and not self.is_too_wide(root) else folder

    def is_too_wide(self, folder: str) -> bool:
        return bool(_TOO_WIDE.fullmatch(folder)) or any(under(each, folder) for each in self._homes)

    def refusal(self, path: str) -> str:
        """Why the path is never kept; empty if it may be."""
        at_home = any(under(path, each) and _CREDENTIALS_AT_HOME.match(path, len(each)) for each in self._homes)
        if at_home or _CREDENTIALS.search(path):
            return "credentials are never kept"
        if under(path, self._own) or _NO_FILES.match(path):
            return "not a file of the user's"
        return "excluded" if any(_matches(path, pattern) for pattern in self._exclude) else ""

    def is_rebuildable(self, folder: str, project: str, *, ignored: bool) -> bool:
        """A name such as `build` is not enough where git would keep the folder, or deep in a plain folder."""
        parent, name = os.path.split(folder)
        if _ALWAYS_REBUILT.fullmatch(name) or any(os.path.exists(f"{folder}/{marker}") for marker in _MARKERS):
            return True
        if not _OFTEN_REBUILT.fullmatch(name):
            return False
        root = git.root_of(parent)
        return ignored or (git.is_ignored(root, folder) if root else parent == project)


def _matches(path: str, pattern: str) -> bool:
    """An absolute pattern names a place. Any other names files and folders wherever they are."""
    pattern = pattern if pattern.startswith("/") else f"*/{pattern}"
    return under(path, pattern) or fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
