"""Turns the motion of a rig into few linear keys with a measured error, for any target.

A clip passes through these modules in turn:

1. `sampling` asks Blender for poses, more densely where the motion bends. They are held as `samples.Samples`. A long
   clip is cut into `windows`.
2. `skeleton` turns them into the position, rotation and scale of each exported joint, relative to its parent.
3. `timeline` holds the samples that may become keys.
4. `keys.budget` divides the tolerance among the channels of each chain of joints.
5. `keys.simplify` finds the longest straight lines that stay within each channel's budget, and `keys.first_choice` adds
   the keys that steps, holds and wide rotations need.
6. `fitting` has an `encoding.Encoding` write the keys and play them back. `keys.selection` adds keys wherever
   `pose_error` finds the result too far from Blender's pose.

An import uses the same steps: in `blender_keys`, the format that is written is Blender's own keyframes.

These words have one meaning throughout the package:

- A *joint* is a bone that the target keeps.
- A *channel* is the position, the rotation or the scale of a joint.
- A *sample* is the pose at one time, and an *interval* lies between two neighbouring samples.
- A *key* is a sample that is written to the file.
- A *step* is a jump of a channel within one very short interval.
- A sample's *sag* is how far it lies from the straight line between its two neighbours.
- A channel's *budget* is how far that channel may be off, as its part of the tolerance.
- A *stack* is an array of transforms with shape (3, 4, joints, samples), as in `linalg.transform_stack`.
- An error *in tolerances* has been divided by the clip's tolerance, so 1 is the most that is allowed.

Lengths are in blocks and times are in seconds, unless a name or a docstring says otherwise.
"""
