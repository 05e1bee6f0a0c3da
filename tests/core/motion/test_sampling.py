"""Samples are dense where the motion bends, and batches of them join up in order."""

import math

import numpy as np
import pytest

from blockrig.core.model.clip import Clip
from blockrig.core.motion import sampling
from blockrig.core.motion.samples import OwnChannels, Samples, batch_slices
from support.array_rigs import X, clip_of, limb, moved, sample, turned


def test_whole_frames_keys_and_the_moment_before_a_step_are_sampled():
    clip = Clip("a", "a", 0.5, 3.25, 20, key_frames=(-4, 1.5, 3, 9), step_frames=(3,), format_settings=None)
    assert sampling.whole_and_key_frames(clip) == pytest.approx([0.5, 1, 1.5, 2, 2.9995, 3, 3.25], abs=1e-6)


def test_straight_motion_gets_three_samples_a_frame():
    motion = sample(limb(), lambda time: [moved(x=time)], clip_of())
    assert len(motion.frames) == 3 * 20 + 1
    assert motion.times == pytest.approx(motion.frames / 20)
    assert not motion.unsplittable.any()


def test_frames_that_are_asked_for_are_sampled():
    assert 2.125 in sample(limb(), lambda time: [moved(x=time)], clip_of(), also=np.array([2.125])).frames


@pytest.mark.parametrize(
    "curve",
    [lambda time: np.sin(30 * time), lambda time: 5 * np.abs(time - 0.4321), lambda time: np.sqrt(time + 1e-3)],
    ids=["sine", "kink", "steep start"],
)
def test_between_samples_the_motion_is_straight_within_a_tenth_of_the_tolerance(curve):
    motion = sample(limb(), lambda time: [moved(x=curve(time))], clip_of())
    sampled = motion.samples.deformations[0, 3, 0]
    assert sampled == pytest.approx(curve(motion.times), abs=1e-6)
    dense = np.linspace(0, 1, 20_000)
    assert 16 * np.abs(np.interp(dense, motion.times, sampled) - curve(dense)).max() <= 0.025


def test_a_jump_is_narrowed_to_an_unsplittable_interval():
    motion = sample(limb(), lambda time: [moved(x=float(time > 0.777))], clip_of())
    jump = np.searchsorted(motion.times, 0.777) - 1
    assert motion.unsplittable[jump]
    assert motion.times[jump + 1] - motion.times[jump] < 1e-4


def test_a_full_turn_in_every_frame_is_seen():
    motion = sample(limb(), lambda time: [turned(X, 360 * 20 * time)], clip_of(0.1))
    assert 360 * np.diff(motion.frames).max() < 10
    assert motion.unresolved_frame is None


def test_noise_stops_at_the_limit_on_samples():
    motion = sample(limb(), lambda time: [moved(x=math.sin(1e9 * time**2))], clip_of(0.25))
    assert 0 <= motion.unresolved_frame <= 5
    assert len(motion.frames) <= 16 + 200 * 15


@pytest.mark.parametrize(("count", "joints", "first", "batches"), [(50, 1, 0, 1), (2500, 20, 0, 3), (250, 999, 40, 3)])
def test_batches_cover_every_sample_once(count, joints, first, batches):
    slices = batch_slices(count, joints, first)
    assert len(slices) == batches
    assert [index for batch in slices for index in range(count)[batch]] == list(range(first, count))


def numbered_samples(numbers, has_channels):
    values = np.array(numbers)
    return Samples(values, values + 10, values + 20, OwnChannels(values, values, values + 30) if has_channels else None)


def test_joined_samples_are_in_the_given_order():
    joined = Samples.joined([numbered_samples([0, 2], True), numbered_samples([1], True)], np.array([0, 2, 1]))
    assert joined.deformations.tolist() == [0, 1, 2]
    assert joined.own_deformations.tolist() == [10, 11, 12]
    assert joined.scale_signs.tolist() == [20, 21, 22]
    assert joined.own_channels.scale.tolist() == [30, 31, 32]


def test_joined_samples_have_channels_only_if_every_batch_has():
    joined = Samples.joined([numbered_samples([0], True), numbered_samples([1], False)], np.array([0, 1]))
    assert joined.own_channels is None
