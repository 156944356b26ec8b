"""A small disk that only this process sees. It can really be full or read-only, even for root. Linux only."""

import ctypes
import os
import shutil
from pathlib import Path

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 1, 32, 0x1000, 0x4000, 0x40000


def _mount(source, folder, kind, flags, options=None):
    if ctypes.CDLL(None, use_errno=True).mount(source, bytes(folder), kind, ctypes.c_ulong(flags), options):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def own_mounts():
    """Call it in a process of its own, whose mounts then end with it. Says whether the system allows that."""
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None).unshare(_NEW_MOUNTS | _NEW_USER * bool(user)):
        return False
    try:
        maps = {"setgroups": "deny", "uid_map": f"0 {user} 1", "gid_map": f"0 {group} 1"} if user else {}
        for name, text in maps.items():
            Path("/proc/self", name).write_text(text)
        _mount(None, Path("/"), None, _RECURSIVE | _PRIVATE)
    except OSError:
        return False
    return True


def mount_disk(folder):
    assert own_mounts()
    folder.mkdir(parents=True, exist_ok=True)
    _mount(b"tmpfs", folder, b"tmpfs", 0, b"size=96m")


def fill_disk(folder, room):
    """Leave that many bytes free. Returns the file to delete."""
    with (ballast := folder / "ballast").open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(folder).free - room)
    return ballast


def make_read_only(folder):
    assert own_mounts()
    _mount(bytes(folder), folder, None, _BIND)
    _mount(None, folder, None, _BIND | _REMOUNT | _READ_ONLY)
