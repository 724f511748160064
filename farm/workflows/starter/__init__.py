"""The files that a new user needs, written for this machine. None that exists is ever replaced."""

import os
import secrets
import shlex
import shutil
import socket
import sysconfig
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from string import Template
from xml.sax.saxutils import escape

from broker import folder
from broker.errors import FarmError

_USUAL_COMMAND, _USUAL_PATH = "/opt/moonfarm/bin/farm", "/usr/local/bin:/usr/bin:/bin"
_USUAL_PORT = 6379


def write_campaign(path: Path, toolchain: str) -> None:
    """Write a commented campaign file for this toolchain."""
    _require_new(path)
    template = Template(files(__name__).joinpath("campaign.toml").read_text("utf-8"))
    folder.save(path, template.substitute(toolchain=toolchain))


def write_deployment(target: Path) -> None:
    """Copy the files of `deploy/` to `target`, and configure in its `local/` a Redis for this machine alone."""
    _require_new(target)
    # A wheel cannot put a folder with so plain a name beside other people's packages.
    installed = Path(__file__).parents[3]
    source = installed / "deploy" if (installed / "pyproject.toml").exists() else installed / "moonfarm_deploy"
    with folder.whole_folder(target) as draft:
        shutil.copytree(source, draft, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        for path in (*draft.glob("systemd/*.service"), *draft.glob("launchd/*"), draft / "nightly/crontab"):
            path.write_text(_for_this_machine(path.read_text("utf-8"), path.suffix), "utf-8")
        (draft / "redis/make-secrets.sh").chmod(0o755)
        _write_local_redis(draft / "local")


def _write_local_redis(target: Path) -> None:
    target.mkdir(mode=0o700)
    password, port = secrets.token_hex(24), _free_port()
    for name in ("redis.conf", "broker.env"):
        (target / name).touch(mode=0o600)
    (target / "redis.conf").write_text(f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n')
    (target / "broker.env").write_text(f"export FARM_BROKER_URL=redis://default:{password}@127.0.0.1:{port}/0\n")


def own_command() -> Path:
    """Return the path of this installation's `farm` command."""
    return Path(sysconfig.get_path("scripts"), "farm")


def _for_this_machine(text: str, suffix: str) -> str:
    """Put this machine's `farm` and PATH into a launchd plist, a systemd unit or a crontab, quoted as each needs."""
    tools = [os.path.dirname(found) for tool in ("moon", "node") if (found := shutil.which(tool))]  # noqa: PTH120
    path = ":".join(dict.fromkeys([*tools, *_USUAL_PATH.split(":")]))
    command = str(own_command())
    if suffix == ".plist":
        return text.replace(_USUAL_COMMAND, escape(command)).replace(_USUAL_PATH, escape(path))
    if suffix == ".service":
        text = text.replace("ExecStart=", f"Environment={shlex.quote(f'PATH={path}')}\nExecStart=".replace("%", "%%"))
        return text.replace(_USUAL_COMMAND, shlex.quote(command).replace("%", "%%"))
    return text.replace(_USUAL_COMMAND, shlex.quote(command).replace("%", "\\%")).replace(_USUAL_PATH, path)


def _free_port() -> int:
    """Return Redis's usual port if it is free, and otherwise any free one."""
    with socket.socket() as probe:
        with suppress(OSError):
            probe.bind(("127.0.0.1", _USUAL_PORT))
            return _USUAL_PORT
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise FarmError(f"{path} exists already", "name another path, or move that one away")
