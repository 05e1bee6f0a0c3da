"""A fault at each step of writing a whole pack: a full disk, no permission, an exception, Ctrl-C, a killed process."""

import errno
import itertools
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bpy
import pytest

from blockrig import api
from blockrig.core.files import atomic_write, file_set
from support import scenes
from support.motions import swinging

OPTIONS = {"pack": "entity", "behavior_pack": True, "archive": True}
STEPS = [
    (os, "fsync"),
    (shutil, "copystat"),
    (shutil, "copymode"),
    *((Path, name) for name in ("open", "mkdir", "replace")),
]


def on_disk(folder, hidden=True):
    paths = (path for path in folder.rglob("*") if hidden or (path.is_file() and path.suffix != ".tmp"))
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture
def update(tmp_path, monkeypatch):
    """What a second export is about to write: changed files, new files in new folders, and unchanged ones."""
    armature = swinging()
    api.export(armature, out=tmp_path / "pack", pack="entity", animation=False)
    scenes.to_bone(scenes.box("another"), armature)
    contents = {}
    with monkeypatch.context() as patch:
        patch.setattr(file_set, "write_all", lambda given: contents.update(given) or [])
        api.export(armature, out=tmp_path / "pack", **OPTIONS)
    old = on_disk(tmp_path)
    kinds = {(path in old, old.get(path) == content) for path, content in contents.items()}
    assert kinds == {(True, True), (True, False), (False, False)}
    monkeypatch.setattr(os, "fsync", lambda _descriptor: None)
    return contents


def put_back(folder, old):
    shutil.rmtree(folder)
    for path, content in old.items():
        (path if content is False else path.parent).mkdir(parents=True, exist_ok=True)
        if content is not False:
            path.write_bytes(content)


def write_until(line_count, contents, stop):
    """Calls `stop` before that many lines of the writer have run. False if it has fewer."""
    lines = itertools.count()

    def trace(frame, event, _argument):
        if event == "line" and next(lines) == line_count:
            stop()
        return trace if frame.f_code.co_filename == atomic_write.__file__ else None

    sys.settrace(trace)
    try:
        atomic_write.write_all(contents)
    finally:
        sys.settrace(None)
    return next(lines) > line_count


@pytest.mark.parametrize(
    "fault", [OSError(errno.ENOSPC, "No space"), PermissionError(errno.EACCES, "Denied"), ValueError()]
)
@pytest.mark.parametrize(("owner", "name"), STEPS)
def test_a_failing_call_leaves_the_old_pack(update, tmp_path, monkeypatch, owner, name, fault):
    old, real = on_disk(tmp_path), getattr(owner, name)
    for failing_call in itertools.count():
        calls, refused = itertools.count(), {}

        def failing(*arguments, calls=calls, failing_call=failing_call, refused=refused, **keywords):
            # The same call fails again, since a refusal is tried again on Windows.
            if next(calls) == failing_call or arguments == refused.get("arguments"):
                refused["arguments"] = arguments
                raise fault
            return real(*arguments, **keywords)

        with monkeypatch.context() as patch:
            patch.setattr(owner, name, failing)
            try:
                atomic_write.write_all(update)
                break
            except (api.BlockrigError, ValueError) as error:
                message = str(error)
        assert on_disk(tmp_path) == old
        assert not isinstance(fault, OSError) or (fault.strerror in message and str(tmp_path) in message)
    assert failing_call > 0 and all(path.read_bytes() == content for path, content in update.items())


def test_ctrl_c_on_any_line_leaves_the_old_pack_or_the_new(update, tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    old, old_files, outcomes = on_disk(tmp_path), on_disk(tmp_path, hidden=False), []
    for line_count in itertools.count():
        try:
            # In a thread, since raising inside a clean-up leaves Python handling that exception for good.
            with ThreadPoolExecutor() as thread:
                thread.submit(write_until, line_count, update, interrupt).result()
            break
        except KeyboardInterrupt:
            outcomes.append(is_old := on_disk(tmp_path) == old)
        if not is_old:
            assert on_disk(tmp_path, hidden=False) == old_files | update
            put_back(tmp_path, old)
    assert outcomes == sorted(outcomes, reverse=True) and outcomes.count(True) > 100


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_process_that_dies_leaves_each_file_old_or_new(update, tmp_path):
    old, old_files, was_mixed = on_disk(tmp_path), on_disk(tmp_path, hidden=False), False
    for line_count in itertools.count(step=3):
        if not (child := os.fork()):
            try:
                write_until(line_count, update, lambda: os._exit(9))
            finally:
                os._exit(0)
        if not os.waitpid(child, 0)[1]:
            break
        found = on_disk(tmp_path, hidden=False)
        assert found.keys() >= old_files.keys()
        assert all(content in (old.get(path), update.get(path)) for path, content in found.items())
        if found not in (old_files, old_files | update) and not was_mixed:
            # The next export mends a pack that is half old.
            was_mixed = api.export(out=tmp_path / "pack", **OPTIONS).ok and api.check_files(tmp_path / "pack").ok
            assert was_mixed
        put_back(tmp_path, old)
    assert was_mixed


def test_cancelling_between_clips_writes_nothing_and_leaves_the_scene(tmp_path):
    def cancel(share):
        if share:
            raise KeyboardInterrupt

    armature = swinging()
    armature.animation_data.action.copy()
    before = scenes.state()
    with pytest.raises(KeyboardInterrupt):
        api.export(armature, out=tmp_path / "pack", progress=cancel, **OPTIONS)
    assert (on_disk(tmp_path), scenes.state(), len(bpy.data.scenes)) == ({}, before, 1)
